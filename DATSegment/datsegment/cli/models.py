from argparse import Namespace

from datsegment.inference.catalog import bundled_folders
from datsegment.inference.model import read_card


def run(arguments: Namespace) -> int:
    for name, folder in bundled_folders().items():
        card = read_card(folder)
        print(f"{name}: {card.title}, version {card.version}")
        print("  Labels:", ", ".join(f"{label.value} {label.name}" for label in card.labels))
        if card.accuracy:
            dice = ", ".join(f"{name} {d:.1f}" for name, d in card.accuracy.dice_percent.items())
            print(f"  Dice: {dice} ({card.accuracy.method})")
        print(f"  Data: {card.training_data.description} {card.training_data.terms}")
        for limit in card.limits:
            print(f"  Limit: {limit}")
    return 0
