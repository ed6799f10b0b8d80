"""The content of `posterior.json`, and its summary for people."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from starstream import _core
from starstream._common import Floats
from starstream.fit.evaluator import commonest_causes
from starstream.fit.posterior import diagnosis
from starstream.fit.posterior.calibration import LEAST_MOCKS, LEVELS, interval
from starstream.fit.posterior.findings import Check, Findings, Sampled

_TIED = 0.5
"""The rank correlation from which a bound that cuts one parameter's posterior counts as cutting another's."""
_CAUSES_SHOWN = 3
_NO_ESTIMATE: dict[str, Any] = {
    "median": None,
    "interval68": None,
    "interval95": None,
    "sound": False,
    "note": "unknown",
}


def samples_of(findings: Findings, sampled: Sampled) -> dict[str, Floats]:
    """The free parameters by name."""
    box = findings.box
    return dict(zip((p.name for p in box.free), box.points(sampled.places)[:, box.is_free].T, strict=True))


def describe(findings: Findings) -> dict[str, Any]:
    effort, box = findings.effort, findings.box
    parameters = {
        given.name: _NO_ESTIMATE
        | {"prior": "uniform" if given.pole is None else "logarithmic", "min": given.low, "max": given.high}
        | {"box": [own.low, own.high]}
        for given, own in zip(findings.prior.free, box.free, strict=True)
    }
    content: dict[str, Any] = {
        "sound": not findings.problems,
        "problems": [problem._asdict() for problem in findings.problems],
        "parameters": parameters,
        "fixed": box.fixed,
        "derived": {},
        "runs": effort.runs,
        "new_runs": effort.new_runs,
        "rounds": effort.rounds,
        "failures": effort.failures.total(),
        "failure_causes": commonest_causes(effort.failures),
    }
    if (sampled := findings.sampled) is None:
        return content
    samples = samples_of(findings, sampled)
    for (name, values), places in zip(samples.items(), sampled.places.T, strict=True):
        parameters[name] |= _estimate(values, _doubt(findings, name, values, samples))
        parameters[name]["modes"] = diagnosis.modes(places, values)
    for name, mass in sampled.masses.items():
        doubt = _doubt(findings, None, mass.samples, samples) or (
            None if mass.is_resolved else "too few bodies"
        )
        content["derived"][name] = _estimate(mass.samples, doubt) | {"unit": "solar masses"}
    estimates = [*parameters.values(), *(content["derived"][name] for name in sampled.names[len(samples) :])]
    for entry, power in zip(estimates, sampled.powers.tolist(), strict=True):
        entry["likelihood_power"] = power
    best = dict(zip((p.name for p in box.parameters), sampled.best, strict=True))
    return content | {
        "best": {"parameters": best, "command": sampled.command},
        "fit": _fit(sampled),
        "calibration": _calibration(sampled, len(samples)),
        "checks": [_check(check, _labels(sampled, len(samples))) for check in sampled.checks],
    }


def _estimate(values: Floats, doubt: str | None) -> dict[str, Any]:
    intervals = {f"interval{100 * level:.0f}": interval(values, level).tolist() for level in LEVELS}
    return {"median": float(np.median(values)), **intervals, "sound": doubt is None, "note": doubt}


def _doubt(findings: Findings, name: str | None, values: Floats, samples: dict[str, Floats]) -> str | None:
    """Why the interval of a parameter or a derived quantity is not sound, if it is not."""
    for problem in findings.problems:
        if problem.parameter in (None, name):
            return problem.kind
    for problem in findings.problems:
        other = samples[str(problem.parameter)]
        if (
            min(np.ptp(values), np.ptp(other)) > 0
            and abs(np.corrcoef(rankdata(values), rankdata(other))[0, 1]) > _TIED
        ):
            return f"depends on the bounds of {problem.parameter}"
    return None


def _fit(sampled: Sampled) -> dict[str, Any]:
    terms = {}
    for term in dict.fromkeys(sampled.entries.terms.tolist()):
        own = sampled.entries.terms == term
        terms[term] = {
            "entries": int(own.sum()),
            "chi_squared": float((sampled.pulls[own] ** 2).sum()),
            "scatter_over_error": float(np.median(sampled.scatter_over_error[own])),
        }
    count, mocks = len(sampled.pulls), sampled.calibration.misfits
    worse = float(np.mean(mocks > sampled.misfit))
    return {
        "entries": count,
        "chi_squared": sampled.misfit * count,
        "mocks_that_fit_worse": worse,
        "terms": terms,
    }


def _labels(sampled: Sampled, parameters: int) -> list[str]:
    """A mass may have the name of a parameter."""
    own = sampled.names[:parameters]
    return [*own, *(f"{name}_derived" if name in own else name for name in sampled.names[parameters:])]


def _calibration(sampled: Sampled, parameters: int) -> dict[str, Any]:
    found = sampled.calibration
    verdicts = np.select([found.too_narrow, found.too_wide], ["too narrow", "too wide"], "right")
    rates = found.hits / found.mocks
    entries = [
        {
            "coverage68": float(rates[0, i]),
            "coverage95": float(rates[1, i]),
            "width_over_prior": float(found.widths[i] / sampled.prior_widths[i]),
            "width_over_box": float(found.widths[i] / found.box_widths[i]),
            "intervals": str(verdict),
        }
        for i, verdict in enumerate(verdicts)
    ]
    named = list(zip(sampled.names, entries, strict=True))
    return {
        "mocks": found.mocks,
        "passed": bool(found.mocks >= LEAST_MOCKS and (verdicts == "right").all()),
        "allowed68": (found.allowed[0] / found.mocks).tolist(),
        "allowed95": (found.allowed[1] / found.mocks).tolist(),
        "parameters": dict(named[:parameters]),
        "derived": dict(named[parameters:]),
    }


def _check(check: Check, names: list[str]) -> dict[str, Any]:
    scores = np.nan_to_num([score.total for score in check.scores], nan=_core.WORST_LIKELIHOOD)
    terms = {name: np.mean([score.terms[name] for score in check.scores]) for name in check.scores[0].terms}
    return {
        "runs": len(scores),
        "changes": dict(check.plan.changes),
        "mean_likelihood": float(scores.mean()),
        "likelihood_deviation": float(scores.std(ddof=1)) if len(scores) > 1 else None,
        "mean_terms": {name: float(mean) if np.isfinite(mean) else None for name, mean in terms.items()},
        "empty_entries": float(np.mean([score.empty_entries for score in check.scores])),
        "shifts": None if check.shifts is None else dict(zip(names, check.shifts.tolist(), strict=True)),
    }


def summary(content: dict[str, Any]) -> str:
    """It gives no number for an interval that is not sound."""
    lines = [f"Posterior from {content['runs']} runs, of which {content['new_runs']} are new"]
    rows = [*content["parameters"].items(), *((f"{k} (Msun)", v) for k, v in content["derived"].items())]
    width = max(len(name) for name, _ in rows)
    if any(entry["sound"] for _, entry in rows):
        lines.append(f"  {'':{width}} {'median':>11}  {'68% interval':^24}  {'95% interval':^24}".rstrip())
    lines += [f"  {name:{width}} {_estimate_text(entry)}" for name, entry in rows]
    lines += [problem["message"] for problem in content["problems"]]
    if "fit" in content:
        lines += _fit_text(content["fit"]) + _calibration_text(content["calibration"], width)
        lines += map(_check_text, content["checks"])
    if content["failures"]:
        lines.append(f"{content['failures']} of the runs failed, and the posterior excludes such models:")
        causes = list(content["failure_causes"].items())[:_CAUSES_SHOWN]
        lines += [f"  {count} like this: {cause}" for cause, count in causes]
    return "\n".join(lines)


def _estimate_text(entry: dict[str, Any]) -> str:
    if not entry["sound"]:
        return f"no sound interval: {entry['note']}"
    low, high = entry["interval68"]
    digits = int(np.clip(3 + np.log10(max(abs(entry["median"]), 1e-300) / max(high - low, 1e-300)), 3, 8))
    digits = digits if high > low else 4
    spans = [f"{a:>10.{digits}g} to {b:<10.{digits}g}" for a, b in (entry["interval68"], entry["interval95"])]
    modes = [f"{mode['median']:.{digits}g} ({mode['share']:.0%})" for mode in entry.get("modes", [])]
    remark = f"modes at {', '.join(modes)}" if len(modes) > 1 else ""
    return "  ".join([f"{entry['median']:11.{digits}g}", *spans, remark]).rstrip()


def _fit_text(fit: dict[str, Any]) -> list[str]:
    lines = [
        f"Fit: chi-squared {fit['chi_squared']:.1f} for {fit['entries']} entries; "
        f"{fit['mocks_that_fit_worse']:.0%} of the mocks fit worse. At the best point:"
    ]
    return lines + [
        f"  {name:20} {term['chi_squared']:8.1f} for {term['entries']:3}, "
        f"with a model's scatter {term['scatter_over_error']:.2g} times the data's error"
        for name, term in fit["terms"].items()
    ]


def _calibration_text(calibration: dict[str, Any], width: int) -> list[str]:
    allowed = " and ".join("{:.0%} to {:.0%}".format(*calibration[key]) for key in ("allowed68", "allowed95"))
    verdict = "passed" if calibration["passed"] else "not passed"
    lines = [f"Calibration on {calibration['mocks']} held-out mocks: {verdict}. Chance allows {allowed}."]
    derived = ((f"{name} (Msun)", entry) for name, entry in calibration["derived"].items())
    for name, entry in (*calibration["parameters"].items(), *derived):
        remark = "" if entry["intervals"] == "right" else f": {entry['intervals']}"
        lines.append(
            f"  {name:{width}} held the truth in {entry['coverage68']:.0%} and {entry['coverage95']:.0%}, "
            f"at {entry['width_over_prior']:.2f} of the prior's width{remark}"
        )
    return lines


def _check_text(check: dict[str, Any]) -> str:
    changes = "".join(f", {name} = {value:g}" for name, value in check["changes"].items())
    text = (
        f"Check of the best model, {check['runs']} runs{changes}: likelihood {check['mean_likelihood']:.1f}"
    )
    if check["likelihood_deviation"] is not None:
        text += f" with a deviation of {check['likelihood_deviation']:.2g}"
    if check["shifts"]:
        name = max(check["shifts"], key=lambda each: abs(check["shifts"][each]))
        text += f"; the largest shift is {check['shifts'][name]:+.2f} standard deviations, in {name}"
    return text
