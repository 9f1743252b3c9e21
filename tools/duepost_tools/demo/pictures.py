"""Drawn loaves, so that the demo's console has pictures to show without a network."""

from pathlib import Path

from PIL import Image, ImageDraw

# Each loaf, with the colours of its cloth and its crust.
_LOAVES = {
    "white": ("#e9e2d3", "#d9a566"),
    "spelt": ("#8fa39b", "#c98c4b"),
    "rye": ("#e8c9b4", "#6f4225"),
    "brioche": ("#cfdde3", "#e0a040"),
    "walnut": ("#a39a92", "#8d5a34"),
}
_SCORE = "#f6e9cd"


def draw(folder: Path) -> list[Path]:
    files = []
    for index, (name, (cloth, crust)) in enumerate(_LOAVES.items()):
        pen = ImageDraw.Draw(picture := Image.new("RGB", (800, 800), cloth))
        if index % 2:
            pen.rounded_rectangle((100, 250, 700, 550), 150, crust)
            for x in (280, 400, 520):
                pen.line((x - 35, 480, x + 35, 320), _SCORE, 24)
        else:
            pen.circle((400, 400), 310, "#fbf8f1")
            pen.circle((400, 400), 235, crust)
            pen.line((280, 400, 520, 400), _SCORE, 24)
            pen.line((400, 280, 400, 520), _SCORE, 24)
        files.append(folder / f"{name}.png")
        picture.save(files[-1])
    return files
