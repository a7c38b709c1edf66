"""scikit-learn's parameter protocol, for a task that cannot wait a second to import it."""

import inspect
from typing import Any, Self

from unpaired.core.errors import one_of


class Estimator:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments."""
        for name, value in params.items():
            setattr(self, one_of("parameter", name, self.get_params()), value)
        return self

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters
        given = {n: v for n, v in self.get_params().items() if v is not parameters[n].default}
        return f"{type(self).__name__}({', '.join(f'{n}={v!r}' for n, v in given.items())})"
