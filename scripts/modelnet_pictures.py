"""Draw the book's pictures of real ModelNet10 shapes: the first test shapes of each class, not chosen ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from plotly.colors import hex_to_rgb, sequential

from shapecore import Shape, cloud_views, load, panoramas
from shapecore.datasets import open_dataset
from shapecore.figures import render
from shapecore.toys import toy

STATIC = Path(__file__).resolve().parents[1] / "book" / "_static"
SIDE, GAP, MARGIN = 100, 8, 130
VIRIDIS = np.array([hex_to_rgb(colour) for colour in sequential.Viridis])


def panorama_tiles(shape: Shape) -> list[Image.Image]:
    tiles = []
    for image in panoramas(shape):
        places = np.linspace(image.min(), image.max(), len(VIRIDIS))
        colours = np.dstack([np.interp(image, places, channel) for channel in VIRIDIS.T])
        tiles.append(Image.fromarray(colours.astype(np.uint8)).resize((SIDE * 160 // 65, SIDE)))
    return tiles


def cloud_tiles(shape: Shape) -> list[Image.Image]:
    views = (255 * cloud_views(shape)).reshape(4, 3, 32, 32).transpose(0, 2, 3, 1).astype(np.uint8)
    return [Image.fromarray(view).resize((SIDE, SIDE), Image.Resampling.NEAREST) for view in views]


def photo(shape: Shape) -> Image.Image:
    return Image.fromarray(render(shape, SIDE))


def save(name: str, rows: dict[str, Sequence[Image.Image]]) -> None:
    width = MARGIN + max(sum(tile.width + GAP for tile in tiles) for tiles in rows.values())
    sheet = Image.new("RGBA", (width, len(rows) * (SIDE + GAP)))
    for row, (label, tiles) in enumerate(rows.items()):
        left, top = MARGIN, row * (SIDE + GAP)
        ImageDraw.Draw(sheet).text((left - 14, top + SIDE / 2), label, "#808080", anchor="rm", font_size=19)
        for tile in tiles:
            sheet.paste(tile, (left, top))
            left += tile.width + GAP
    sheet.quantize(256, Image.Quantize.FASTOCTREE).save(STATIC / name, optimize=True)


def main() -> None:
    dataset = open_dataset("modelnet10")
    shapes = {}
    for label in dataset.classes:
        files = [item.source for item in dataset.items if (item.label, item.split) == (label, "test")]
        shapes[label] = [load(file) for file in files[:7] if isinstance(file, Path)]
    save("modelnet10.png", {label: list(map(photo, row)) for label, row in shapes.items()})
    firsts = {label: shapes[label][0] for label in ("bathtub", "chair", "monitor", "sofa", "toilet")}
    save("modelnet10-panoramas.png", {label: [photo(each), *panorama_tiles(each)] for label, each in firsts.items()})
    save("modelnet10-clouds.png", {label: [photo(each), *cloud_tiles(each)] for label, each in firsts.items()})
    generated = {name: toy(name, 1) for name in ("airplane", "chair")}
    save(
        "two-methods.png",
        {n: [photo(each), *panorama_tiles(each), *cloud_tiles(each)] for n, each in generated.items()},
    )


if __name__ == "__main__":
    main()
