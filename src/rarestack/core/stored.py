"""The base of everything that is fitted and goes into a model file."""

from typing import Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict

Array: TypeAlias = np.ndarray


class Stored(BaseModel):
    """Immutable, and made only of JSON values, plain arrays and bytes.

    `model_dump` saves it and `model_validate` loads it. Field names are therefore part of the
    model file's format: to rename one, raise the format version and migrate.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    def __getstate__(self) -> dict[Any, Any]:
        # Cached properties hold live boosters, which are rebuilt from the fields on demand.
        fields = {name: self.__dict__[name] for name in type(self).model_fields}
        return {**super().__getstate__(), "__dict__": fields, "__pydantic_fields_set__": {*()}}
