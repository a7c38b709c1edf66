"""The error for a model that is used too early. It is apart because scikit-learn loads slowly."""

from sklearn import exceptions

from unpaired.core.errors import InputError


class NotFittedError(InputError, exceptions.NotFittedError):
    """Caught as ``InputError``, as scikit-learn's ``NotFittedError`` and as ``AttributeError``."""
