from argparse import Namespace

from datsegment.errors import InputError
from datsegment.training.cache import write_cache
from datsegment.training.preparation import prepare_views
from datsegment.training.recipe import find_recipe


def run(arguments: Namespace) -> int:
    recipe, cache = find_recipe(arguments.recipe), arguments.output
    if cache.exists():
        raise InputError(f"{cache.name} exists; delete it or choose another name.")
    write_cache(cache, prepare_views(recipe, arguments.data), recipe)
    print(f"Wrote {cache} ({cache.stat().st_size / 1e6:.1f} MB). It holds the scans' pixels.")
    return 0
