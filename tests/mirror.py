"""An archive in ModelNet's layout, and a server for it on this machine."""

import hashlib
import io
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from shapecore.datasets.modelnet import MODELNET

LITTER = ("__MACOSX/ModelNet10/._chair", "ModelNet10/chair/train/.DS_Store", "ModelNet10/README.txt")


def zipped(folder, **extra):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for file in folder.rglob("*.off"):
            archive.write(file, f"ModelNet10/{file.relative_to(folder).as_posix()}")
        for name in (*LITTER, *extra):
            archive.writestr(name, "litter")
    return buffer.getvalue()


@contextmanager
def serving(archive):
    """Give a function from paths (dead, wrong, cut, slow or good) to a release with those mirrors."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if self.path == "/dead" else 200)
            self.send_header("Content-Length", str(len(archive)))
            self.end_headers()
            body, step = {"/wrong": archive[::-1], "/cut": archive[:999]}.get(self.path, archive), len(archive) // 20
            with suppress(ConnectionError):
                for start in range(0, len(body), step):
                    self.wfile.write(body[start : start + step])
                    time.sleep(0.02 * (self.path == "/slow"))

    def release(*paths):
        urls = tuple(f"http://127.0.0.1:{server.server_port}/{path}" for path in paths)
        return replace(MODELNET["modelnet10"], mirrors=urls, sha256=hashlib.sha256(archive).hexdigest())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield release
        server.shutdown()
