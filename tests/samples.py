"""One generated chair, saved in many ways: right ones, and broken ones with the cause to report."""

import io
import json
import re
import struct

import numpy as np
import trimesh
from helpers import obj_text, off_text, rows
from pypcd4 import Encoding, PointCloud

from shapecore import Shape
from shapecore.toys import toy

CHAIR = Shape(toy("chair", 2).vertices.round(4), toy("chair", 2).faces)
OFF, OBJ = off_text(CHAIR), obj_text(CHAIR)
N, M = len(CHAIR.vertices), len(CHAIR.faces)
POINTS = CHAIR.sample(50).vertices.round(3)
XYZ = rows(POINTS)
MESH = trimesh.Trimesh(CHAIR.vertices, CHAIR.faces, process=False)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def pcd(encoding):
    PointCloud.from_xyz_points(POINTS).save(file := io.BytesIO(), encoding)
    return file.getvalue()


def binary_ply(vertices, faces, order="<"):
    """With colours, normals and texture coordinates among the properties that matter."""
    lines = ["ply", f"format binary_{'little' if order == '<' else 'big'}_endian 1.0", "comment modèle"]
    lines += [f"element vertex {len(vertices)}", "property uchar Red", "property list uchar uchar red"]
    lines += [f"property double {name}" for name in "xyz"]
    lines += [f"element face {len(faces)}", "property float32 nx", "property list uchar uint vertex_index"]
    lines += ["property list ushort float texcoord", "element edge 1", "property short crease", "end_header", ""]
    cells = [struct.pack(f"{order}3B3d", 9, 1, 7, *each) for each in vertices]
    cells += [struct.pack(f"{order}fB{len(each)}IH2f", 1, len(each), *each, 2, 0.5, 0.5) for each in faces]
    return "\n".join(lines).encode() + b"".join(cells) + b"\0\0"


def gltf(change=lambda header: None):
    header = json.loads(trimesh.exchange.gltf.export_gltf(MESH, embed_buffers=True)["model.gltf"])
    change(header)
    return json.dumps(header)


def with_part(**changes):
    return gltf(lambda header: header["meshes"][0]["primitives"][0].update(changes))


MESHES = {
    "clean.off": OFF,
    "WINDOWS.OFF": "\ufeff" + OFF.replace("\n", "\r\n"),
    "old-mac.off": OFF.replace("\n", "\r"),
    "glued.off": OFF.replace("OFF\n", "OFF"),
    "no-keyword.off": OFF.removeprefix("OFF\n"),
    "comments.off": "# chair\n\n" + OFF.replace("\n", " # note\n\n").lower(),
    "decimal-commas.off": OFF.replace(".", ","),
    "colours.off": "C" + OFF[: OFF.index(" 0\n") + 3] + OFF[OFF.index(" 0\n") + 3 :].replace("\n", " 9 8 7 255\n"),
    "clean.obj": OBJ,
    "latin1.obj": ("# modèle\nmtllib gone.mtl\n" + OBJ.replace("\nf", "\nusemtl é\ng part\nf")).encode("latin1"),
    "textured.obj": "vt 0 0\nvn 0 0 1\n" + rows(CHAIR.vertices, "v ") + rows(CHAIR.faces + 1, "f ", "/1/1 "),
    "backwards.obj": rows(CHAIR.vertices, "v ") + rows(CHAIR.faces - N, "f "),
    "continued.obj": rows(CHAIR.vertices, " v\t") + rows(CHAIR.faces + 1, "f ", " \\\n").replace("\n", "\r\n"),
    "folder-comment.obj": "# from C:\\shapes\\\n" + OBJ.upper().replace("\n", " # a\\\n"),
    "big-endian.ply": binary_ply(CHAIR.vertices, CHAIR.faces, ">"),
    "windows.ply": b"\xef\xbb\xbf" + MESH.export(file_type="ply", encoding="ascii").replace(b"\n", b" \r\n\r\n"),
    "undeclared-colours.ply": re.sub(rb"(?m)^(3 .*)", rb"\1 255 0 0", MESH.export(file_type="ply", encoding="ascii")),
    "binary.ply": MESH.export(file_type="ply"),
    "ascii.ply": MESH.export(file_type="ply", encoding="ascii"),
}
STL = {
    "ascii.stl": MESH.export(file_type="stl_ascii"),
    "european.stl": MESH.export(file_type="stl_ascii").upper().replace(".", ",").replace("\n", "\r\n\t"),
    "two-solids.stl": MESH.export(file_type="stl_ascii").replace("endfacet", "endfacet\nendsolid\nsolid vertex", 1),
    "binary.stl": MESH.export(file_type="stl"),
    "starts-with-solid.stl": b"solid" + MESH.export(file_type="stl")[5:],
}
CLOUDS = {
    "clean.xyz": XYZ,
    "count-first.xyz": "50\n" + XYZ,
    "colours.txt": XYZ.replace("\n", " 200 120 40\n").replace(" ", "\t"),
    "header.csv": "\ufeffScan of 3 May\n\nX,Y,Z,Intensity\r\n"
    + XYZ.replace(" ", ",").replace("\n", ",0.5\r\n")
    + ",,,\r\n",
    "pasted.txt": "```csv\n" + XYZ.replace("-", "−") + "```\n",
    "spaced.csv": XYZ.replace(" ", ", "),
    "european.csv": "x;y;z\n" + XYZ.replace(" ", ";").replace(".", ","),
    "quoted-commas.csv": re.sub(r"(\S+)", r'"\1"', XYZ).replace(" ", ",").replace(".", ","),
    "reordered.csv": "name,z (m),y (m),x (m)\n" + rows(POINTS[:, ::-1], "p,", ","),
    "data-frame.csv": ",0,1,2\n" + "".join(f"{k},{line}\n" for k, line in enumerate(XYZ.replace(" ", ",").split())),
    "numbered.txt": "# scan 1 2 3\n" + "".join(f"{k + 1} {line} # ok\n" for k, line in enumerate(XYZ.splitlines())),
    "cloudcompare.txt": "//X Y Z\n" + XYZ,
    "normals.npy": npy(np.hstack([POINTS, POINTS])),
    "no-faces.off": "OFF\n50 0 0\n" + XYZ,
    "no-faces.obj": rows(POINTS, "v "),
    "cloud.ply": trimesh.PointCloud(POINTS).export(file_type="ply"),
    "ascii.pcd": pcd(Encoding.ASCII),
    "spaced.pcd": pcd(Encoding.ASCII).replace(b" ", b"  ").replace(b"\n", b" \r"),
    "binary.pcd": pcd(Encoding.BINARY),
    "compressed.pcd": pcd(Encoding.BINARY_COMPRESSED),
}
BROKEN = {
    "empty.off": ("", "empty"),
    "short.off": (OFF[: len(OFF) // 2], "cut short"),
    "last-face.off": (OFF.rsplit(" ", 1)[0], "fewer vertices"),
    "long.off": (OFF + "3 0 1 2\n", "too long"),
    "boastful.off": ("OFF\n99999999 1 0\n0 0 0\n", "cut short"),
    "index.off": (OFF.rsplit(" ", 1)[0] + f" {N}\n", f"vertex {N}"),
    "fraction.off": (OFF.rstrip() + ".5\n", "not whole"),
    "word.off": (OFF.replace("\n3 ", "\nthree ", 1), f"line {N + 3} has 'three'"),
    "page.obj": ("<!DOCTYPE html>\n<html>Not found</html>\n", "not an OBJ"),
    "zero.obj": (OBJ + "f 0 1 2\n", "vertex -1"),
    "word.obj": ("# one\nv 1 2 x\n", "line 2 has 'x'"),
    "short.stl": (MESH.export(file_type="stl")[:-20], "cut short"),
    "short-ascii.stl": (MESH.export(file_type="stl_ascii")[:-200], "cut short"),
    "short.ply": (MESHES["binary.ply"][:-20], "cut short"),
    "short-ascii.ply": (MESHES["ascii.ply"].rsplit(b"\n", 4)[0], "cut short"),
    "short.glb": (MESH.export(file_type="glb")[:-40], "cut short"),
    "long.ply": (MESHES["ascii.ply"] + b"3 0 1 2\n", "too long"),
    "typeless.ply": (MESHES["ascii.ply"].replace(b"list uchar int", b"list"), "unknown type 'list'"),
    "moved-number.ply": (re.sub(rb"(_header\n.*)\n(\S+)", rb"\1 \2\n", MESHES["ascii.ply"]), "row is cut short"),
    "strips.ply": (MESHES["binary.ply"].replace(b"element face", b"element tristrips"), "triangle strips"),
    "page.ply": ("<html>Not found</html>", "no PLY header"),
    "lost-vertex.stl": (re.sub("vertex.*\n", "", STL["ascii.stl"], count=3), "not three vertices"),
    "draco.gltf": (gltf(lambda header: header.update(extensionsUsed=["KHR_draco_mesh_compression"])), "draco"),
    "quantized.gltf": (gltf(lambda header: header["accessors"][1].update(normalized=True)), "quantized"),
    "fans.gltf": (with_part(mode=6), "triangle fans"),
    "short.npy": (npy(POINTS)[:-8], "not a readable NPY"),
    "pickle.npy": (npy(POINTS.astype(object)), "not a readable NPY"),
    "transposed.npy": (npy(POINTS.T), "transposed"),
    "one.xyz": ("1 2 3\n", "this has 1"),
    "short.xyz": (XYZ + "1 2", "point 51"),
    "bad-first-row.csv": ("x,y,z\nn/a,1,2\n" + XYZ.replace(" ", ","), "'n/a'"),
    "bad-cell.txt": (XYZ + "#N/A 1 2\n", "'#N/A'"),
    "flat.xyz": (rows(POINTS[:, :2]), "point 1 has fewer"),
    "ambiguous.csv": (XYZ.replace(" ", ",").replace(".", ","), "decimal marks"),
    "shape.docx": ("text", "unknown kind"),
}
