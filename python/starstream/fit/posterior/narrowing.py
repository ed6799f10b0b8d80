"""The early rounds, each of which leaves the next a smaller part of the prior."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from starstream._common import Floats
from starstream.errors import InputError
from starstream.fit.posterior import diagnosis
from starstream.fit.posterior.emulator import learnable
from starstream.fit.posterior.entries import Table
from starstream.fit.posterior.findings import Problem
from starstream.fit.posterior.region import Region
from starstream.fit.posterior.rounds import Box, Plan
from starstream.fit.posterior.stock import Stock
from starstream.fit.posterior.tuning import learn_and_tune
from starstream.histogram import Histogram


def key_of(prior: Box, plan: Plan, rounds: int) -> str:
    """What decides the points of the round that follows so many, apart from the data."""
    bounds = [(p.low, p.high, p.pole is not None) for p in prior.parameters]
    earlier = [(each.runs, dict(each.changes)) for each in plan.narrow[:rounds]]
    return json.dumps({"bounds": bounds, "seed": plan.seed, "rounds": earlier}, sort_keys=True)


def narrow(
    stock: Stock, prior: Box, plan: Plan, data: Sequence[Histogram]
) -> tuple[Box, list[list[Problem]]]:
    """The last round's box, and its problems for each of the data.

    The bank keeps each box, so that another machine or other data need no new runs.
    """
    box, digests = prior, [stock.entries_of(each).digest() for each in data]
    problems: list[list[Problem]] = [[] for _ in data]
    for number, early in enumerate(plan.narrow):
        box = box.changed(early.changes)
        own, earlier = stock.round(box, box.trials(early.runs, number, plan.seed), plan.stage(number))
        name = f"box {key_of(prior, plan, number + 1)}"
        kept, plausible = stock.bank.fact(name), []
        if kept is None or not set(digests) <= set(kept["data"]):
            plausible = _plausible(stock, box, stock.table(box, [*own, *earlier]), data, plan.seed, number)
        if kept is None:
            found = prior.around(plausible, np.random.default_rng([plan.seed, 7, number]))
            kept = _as_fact(found) | {"data": digests}
            stock.bank.record(name, kept)
        box = prior.within(kept["bounds"], Region.from_lists(kept["region"]))
        limits = ", ".join(f"{p.name} {p.low:.4g} to {p.high:.4g}" for p in box.free)
        stock.progress.say(f"The box is now {limits}")
        for points, found_so_far in zip(plausible, problems, strict=False):
            if box.region.holds(box.places(points)).mean() < 0.95:
                message = f"Round {number + 1} narrowed the box for other data, and these reach beyond it."
                found_so_far.append(Problem("narrowed too far", f"{message} Use a new bank."))
    return box, problems


def _as_fact(box: Box) -> dict[str, Any]:
    return {"bounds": {p.name: [p.low, p.high] for p in box.free}, "region": box.region.as_lists()}


def _plausible(
    stock: Stock, box: Box, table: Table, data: Sequence[Histogram], seed: int, number: int
) -> list[Floats]:
    """Points that might fit each of the data."""
    if (successes := table.succeeded.sum()) < (least := diagnosis.runs_to_learn(len(box.free))):
        raise InputError(
            f"round {number + 1} is too small to narrow the box: it needs {least} runs that do not fail, "
            f"and has {successes}"
        )
    known, random = learnable(table), np.random.default_rng([seed, 3, number])
    inference = learn_and_tune(
        stock.entries[known], table.of_entries(known), box.region, seed, stock.progress
    )
    found = (inference.plausible(stock.entries_of(each).values[known], random) for each in data)
    return [box.points(each.places) for each in found]
