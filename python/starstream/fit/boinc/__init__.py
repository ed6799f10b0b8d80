"""`--boinc`: a search whose runs are done by a BOINC project's volunteers. docs/operators.md describes it."""
