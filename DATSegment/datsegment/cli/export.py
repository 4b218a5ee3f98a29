from argparse import Namespace

from datsegment.training.export import write_graph


def run(arguments: Namespace) -> int:
    write_graph(arguments.folder)
    print(f"The model is ready in {arguments.folder}")
    return 0
