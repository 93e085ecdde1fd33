"""Every bundle of the sweep, by its path without the suffix."""

from collections.abc import Callable
from functools import partial

from sweep import (
    aten,
    beside_faults,
    convolutions,
    elementwise,
    fast_paths,
    products,
    repository,
    unlisted,
)
from sweep.draw import Draw
from sweep.graphs import MODELS
from sweep.models import export_model
from sweep.operators import export_operator

RECIPES = convolutions.RECIPES | products.RECIPES | elementwise.RECIPES | aten.RECIPES
RECIPES |= unlisted.RECIPES | fast_paths.RECIPES | beside_faults.RECIPES

_MODELS = repository.with_own("MODELS", MODELS)
_RECIPES = repository.with_own("RECIPES", RECIPES)

# The slowest are first, so that the processes that share the work end together.
BUNDLES: dict[str, Callable[[Draw], bytes]] = {
    **{f"models/{name}": partial(export_model, model) for name, model in _MODELS.items()},
    **{f"operators/{name}": partial(export_operator, name, one) for name, one in _RECIPES.items()},
}
