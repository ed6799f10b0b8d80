"""A class for each kind of part in the compiled library's table, nbody/potentials/kinds/."""

import inspect
from typing import Any, ClassVar

from starstream import _core, units
from starstream.potential.base import Potential
from starstream.potential.terms import Term

number = units.Dimension("a pure number", "", "")


class Part(Potential):
    """One of the built-in kinds. Its parameters are attributes, in the package's units."""

    __signature__: ClassVar[inspect.Signature]
    _kind: ClassVar[str]
    _dimensions: ClassVar[dict[str, units.Dimension]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        try:
            given = self.__signature__.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self._kind}{self.__signature__}: {error}") from None
        given.apply_defaults()
        values = {
            name: dimension(given.arguments[name], f"{self._kind}: {name}")
            for name, dimension in self._dimensions.items()
        }
        super().__init__([Term(self._kind, tuple(values.values()))], call_text(self._kind, values), **values)


def call_text(name: str, arguments: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def _part_class(name: str, summary: str, parameters: list[tuple[str, str, float | None]]) -> type[Part]:
    either = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([
        inspect.Parameter(key, either, default=inspect.Parameter.empty if default is None else default)
        for key, _, default in parameters
    ])  # fmt: skip
    members = {
        "__doc__": summary,
        "__module__": __package__,
        "__signature__": signature,
        "_kind": name,
        "_dimensions": {key: getattr(units, unit) if unit else number for key, unit, _ in parameters},
    }
    return type(name, (Part,), members)


KINDS: dict[str, type[Part]] = {entry[0]: _part_class(*entry) for entry in _core.part_kinds()}
