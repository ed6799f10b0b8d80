"""The program `starstream-fit`. docs/fitting.md describes it; these modules are not a public interface."""
