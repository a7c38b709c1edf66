"""The base of every model and prior: parameters, the fitted check, the report and saving."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

from unpaired.core import modelfile, registry
from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike
from unpaired.core.errors import one_of
from unpaired.core.report import Report

Contents = tuple[dict[str, Any], Mapping[str, Array]]


class Estimator(ABC):
    """scikit-learn's estimator protocol, without the second that importing it takes.

    A subclass stores its constructor's arguments unchanged, sets ``report_`` as the last step of
    ``fit``, and says what a saved file holds. The models that need torch also inherit from
    scikit-learn's ``BaseEstimator``, for its metadata routing.
    """

    report_: Report

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the constructor's arguments.

        Parameters
        ----------
        deep
            Ignored: a prior is data to the model that holds it, and has nothing to tune.

        Returns
        -------
        dict
            Each argument's value, by name.

        Examples
        --------
        >>> up.Decipherer("fr").get_params()["prior"]
        'fr'
        """
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments.

        Parameters
        ----------
        **params
            New values, by name.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If the constructor has no such argument.

        Examples
        --------
        >>> up.Decipherer().set_params(time=20)
        Decipherer(time=20)
        """
        for name, value in params.items():
            setattr(self, one_of("parameter", name, self.get_params()), value)
        return self

    def save(self, path: PathLike) -> None:
        """Write all that was learned, for ``unpaired.load`` and the command line.

        Parameters
        ----------
        path
            The file. It is replaced whole or not at all, and every later release opens it.

        Raises
        ------
        InputError
            If there has been no fit.
        OSError
            If the file cannot be written.

        Examples
        --------
        >>> up.NGramPrior(order=2).fit("abracadabra").save("magic.prior")
        """
        self._check_fitted()
        modelfile.write(path, modelfile.Saved(registry.kind_of(self), *self._contents()))

    @abstractmethod
    def _contents(self) -> Contents:
        """What a saved file holds: all that JSON can say, and the arrays."""

    @classmethod
    @abstractmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self: ...

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from unpaired.core.unfitted import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted; call its fit first")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "report_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        transformer = TransformerTags() if hasattr(self, "transform") else None
        return Tags(None, TargetTags(required=False), transformer_tags=transformer)

    def __repr__(self) -> str:
        defaults = {n: repr(p.default) for n, p in inspect.signature(type(self)).parameters.items()}
        given = {n: repr(value) for n, value in self.get_params().items()}
        changed = [f"{n}={text}" for n, text in given.items() if text != defaults[n]]
        return f"{type(self).__name__}({', '.join(changed)})"
