"""Draw the book's pictures of real ModelNet10 shapes: always the first that fit, never chosen ones."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PIL import Image

from shapecore import Shape, load
from shapecore.datasets import open_dataset
from shapecore.figures.sheets import captioned, cloud_tiles, panorama_tiles, photo, sheet
from shapecore.records import Record, find_records
from shapecore.toys import toy

STATIC = Path(__file__).resolve().parents[1] / "book" / "_static"

Rows = Mapping[str, Sequence[Image.Image]]


def save(name: str, rows: Rows) -> None:
    sheet(rows).quantize(256, Image.Quantize.FASTOCTREE).save(STATIC / name, optimize=True)


def neighbours(record: Record, shape: Callable[[str], Shape]) -> Rows:
    """Each recorded query and its nearest shapes, with the class of any that is not the query's."""
    rows = {}
    for query, names in record["neighbours"].items():
        label, *labels = (record["feature_map"][name][0] for name in [query, *names])
        notes = ["query", *("" if each == label else each for each in labels)]
        rows[label] = [captioned(photo(shape(name)), note) for name, note in zip([query, *names], notes, strict=True)]
    return rows


def mistakes(records: Sequence[Record], shape: Callable[[str], Shape]) -> Rows:
    """The commonest five mistakes among those that all the records make alike."""
    kinds = defaultdict(list)
    for name, (label, *_) in records[0]["feature_map"].items():
        [called, *others] = {record["predictions"][name] for record in records}
        if called != label and not others:
            kinds[f"{label},\ncalled {called}"].append(name)
    commonest = sorted(kinds, key=lambda kind: -len(kinds[kind]))[:5]
    return {kind: [photo(shape(name)) for name in kinds[kind][:7]] for kind in commonest}


def main() -> None:
    dataset = open_dataset("modelnet10")
    files = {item.name: item.source for item in dataset.items if isinstance(item.source, Path)}

    def shape(name: str) -> Shape:
        return load(files[name])

    tests = [item for item in dataset.items if item.split == "test"]
    names = {label: [item.name for item in tests if item.label == label] for label in dataset.classes}
    save("modelnet10.png", {label: [photo(shape(name)) for name in row[:7]] for label, row in names.items()})
    firsts = {label: shape(names[label][0]) for label in ("bathtub", "chair", "monitor", "sofa", "toilet")}
    save("modelnet10-panoramas.png", {label: [photo(each), *panorama_tiles(each)] for label, each in firsts.items()})
    save("modelnet10-clouds.png", {label: [photo(each), *cloud_tiles(each)] for label, each in firsts.items()})
    toys = {name: toy(name, 1) for name in ("airplane", "chair")}
    save("two-methods.png", {n: [photo(each), *panorama_tiles(each), *cloud_tiles(each)] for n, each in toys.items()})
    save("modelnet10-neighbours.png", neighbours(find_records("modelnet10", "depthpano-alexnet-scratch")[0], shape))
    records = [find_records("modelnet10", name)[0] for name in ("depthpano-resnet18", "cnn-svm")]
    save("modelnet10-mistakes.png", mistakes(records, shape))


if __name__ == "__main__":
    main()
