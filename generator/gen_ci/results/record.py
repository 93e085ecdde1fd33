"""The base of every part of a result."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """All text in a record is printable, and holds no secret."""

    model_config = ConfigDict(defer_build=True)
