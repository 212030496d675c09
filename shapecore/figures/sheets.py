"""Contact sheets: labelled rows of small pictures, for saving as an image file."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw
from plotly.colors import hex_to_rgb, sequential

from shapecore import Shape, cloud_views, panoramas
from shapecore.figures.rendering import render
from shapecore.projection.cloud import TURNS

INK = "#808080"  # legible on a light page and on a dark one
GAP, FONT = 8, 19
VIRIDIS = np.array([hex_to_rgb(colour) for colour in sequential.Viridis])


def photo(shape: Shape, height: int = 100) -> Image.Image:
    return Image.fromarray(render(shape, height))


def panorama_tiles(shape: Shape, height: int = 100) -> list[Image.Image]:
    """The panoramas about x, y and z, each coloured from its least depth to its greatest."""
    tiles = []
    for image in panoramas(shape):
        shades = (image - image.min()) / (np.ptp(image) or 1)
        colours = np.dstack([np.interp(shades, np.linspace(0, 1, len(VIRIDIS)), channel) for channel in VIRIDIS.T])
        tiles.append(Image.fromarray(colours.astype(np.uint8)).resize((height * 160 // 65, height)))
    return tiles


def cloud_tiles(shape: Shape, height: int = 100) -> list[Image.Image]:
    """CNN-SVM's four pictures."""
    views = (255 * cloud_views(shape)).reshape(4, 3, 32, 32).transpose(0, 2, 3, 1).astype(np.uint8)
    return [Image.fromarray(view).resize((height, height), Image.Resampling.NEAREST) for view in views]


def captioned(tile: Image.Image, caption: str) -> Image.Image:
    taller = Image.new("RGBA", (tile.width, tile.height + FONT + 3))
    taller.paste(tile)
    ImageDraw.Draw(taller).text((tile.width / 2, taller.height), caption, INK, anchor="md", font_size=FONT - 3)
    return taller


def sheet(rows: Mapping[str, Sequence[Image.Image]], background: str | int = 0) -> Image.Image:
    """Each row's tiles beside its label. The background is clear unless a colour is given."""
    pen = ImageDraw.Draw(Image.new("RGBA", (1, 1)))
    margin = 3 * GAP + int(max(pen.textbbox((0, 0), label, font_size=FONT)[2] for label in rows))
    width = margin + max(sum(tile.width + GAP for tile in tiles) for tiles in rows.values())
    step = GAP + max(tile.height for tiles in rows.values() for tile in tiles)
    page = Image.new("RGBA", (width, GAP + len(rows) * step), background)
    for row, (label, tiles) in enumerate(rows.items()):
        left, top = margin, GAP + row * step
        place = (margin - 2 * GAP, top + tiles[0].height / 2)
        ImageDraw.Draw(page).text(place, label, INK, anchor="rm", align="right", font_size=FONT)
        for tile in tiles:
            page.alpha_composite(tile.convert("RGBA"), (left, top))
            left += tile.width + GAP
    return page


def both_methods(shape: Shape) -> Image.Image:
    """The shape, and what each method makes of it."""
    about = zip(panorama_tiles(shape, 130), "xyz", strict=True)
    turned = zip(cloud_tiles(shape, 130), TURNS, strict=True)
    rows = {
        "The shape": [captioned(photo(shape, 130), "z is up")],
        "3V-DepthPano": [captioned(tile, f"about {axis}") for tile, axis in about],
        "CNN-SVM": [captioned(tile, f"{degrees}°") for tile, degrees in turned],
    }
    return sheet(rows, "white").convert("RGB")
