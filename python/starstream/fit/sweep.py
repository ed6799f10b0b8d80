"""`starstream-fit --sweep`: the likelihood along one parameter."""

from argparse import Namespace

import numpy as np

from starstream.fit import results
from starstream.fit.evaluator import Evaluator
from starstream.fit.folder import Folder
from starstream.fit.space import Axes, Parameter, starting_point
from starstream.fit.verdict import Counted, Trial, Verdict, likelihood_of


def sweep(options: Namespace, parameters: list[Parameter], evaluate: Evaluator, folder: Folder) -> str:
    """Writes the sweep's file, and returns its table."""
    index = [p.name for p in parameters].index(options.sweep)
    swept, error = parameters[index], None
    if not options.start and not options.ignore_start and (fitted := folder.earlier_result()):
        parameters = results.starting_from(results.values(fitted), parameters, folder.result)
        error = fitted["parameters"].get(swept.name, {}).get("uncertainty")
    centre = starting_point(parameters)
    if options.range:
        values = np.linspace(options.range[0], options.range[1], options.points)
    elif error:
        low, high = np.clip([centre[index] - 5 * error, centre[index] + 5 * error], swept.low, swept.high)
        values = np.linspace(low, high, options.points)
    else:
        axes = Axes(parameters, centre, [index])
        values = np.sort([axes.point(x)[index] for x in np.linspace(axes.low, axes.high, options.points)])
    points = np.tile(centre, (options.points, 1))
    points[:, index] = values

    trials = [Trial(tuple(point), options.draw) for point in points.tolist()]
    verdicts = evaluate.verdicts(trials, f"Sweeping {swept.name}")
    evaluate.record.require_success()
    content = {
        "parameter": swept.name,
        "centre": {p.name: value for p, value in zip(parameters, centre.tolist(), strict=True)},
        "uncertainty": error,
        "values": values.tolist(),
        "likelihoods": [None if isinstance(v, str) else likelihood_of(v) for v in verdicts],
    }
    heading = f"# {swept.name:<14} likelihood"
    if counted := [v for v in verdicts if isinstance(v, Counted)]:
        content["draw"] = options.draw
        content["measured_entries"] = counted[0].measured_entries
        content["empty_entries"] = [v.empty_entries if isinstance(v, Counted) else None for v in verdicts]
        heading += f"  # empty entries of {counted[0].measured_entries}"
    results.write(folder.sweep, "sweep", options.kind, content)
    return "\n".join([heading, *map(_row, values, verdicts)])


def _row(value: float, verdict: Verdict) -> str:
    remark = f"  # {verdict.empty_entries}" if isinstance(verdict, Counted) else ""
    return f"{value:<16.9g} {likelihood_of(verdict):.12g}{remark}"
