"""A stand-in for NIST's archive, and a server on loopback to download it from."""

import hashlib
import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from PIL import Image

from dissim.datasets.builtin import load_builtin

PARTITIONS = (0, 1, 2, 3, 4, 6, 7)


def framed(digit):
    """A 63×63 digit in the middle of a 128×128 frame."""
    return np.pad(digit, (32, 33))


def encoded(frame):
    """A frame as SD19 holds it: an RGB PNG, black on white."""
    content = io.BytesIO()
    Image.fromarray(255 - frame).convert("RGB").save(content, "PNG")
    return content.getvalue()


def build_sd19(path, *, classes=(3, 8), per_partition=20, per_writer=4):
    """Write `by_class.zip` in NIST's layout from the shipped digits, and return its md5.

    Class c has `per_partition` digits in each of the seven partitions, in the shipped order.
    Writers are shared between classes. As in the original, `train_*` repeats all but hsf_4.
    """
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:

        def add(name, content):
            archive.writestr(zipfile.ZipInfo(f"by_class/{name}"), content, zipfile.ZIP_DEFLATED)

        for label in classes:
            code, digits = (
                f"{ord(str(label)):x}",
                iter(load_builtin("digits", classes=[label]).objects),
            )
            repeats = []
            for partition in PARTITIONS:
                lines = [str(per_partition)]
                for number in range(per_partition):
                    file, image = f"hsf_{partition}_{number:05d}.png", encoded(framed(next(digits)))
                    form = f"{500 * partition + number // per_writer:04d}_14"
                    lines.append(f"{file} f{form}/d{form}/d{form}_{number:05d}.png")
                    add(f"{code}/hsf_{partition}/{file}", image)
                    repeats += [image] * (partition != 4)
                add(f"{code}/hsf_{partition}.mit", "\n".join(lines) + "\n")
            for number, image in enumerate(repeats):
                add(f"{code}/train_{code}/train_{code}_{number:05d}.png", image)
        add("41/hsf_0/hsf_0_00000.png", image)
        add("41/hsf_0.mit", "1\nhsf_0_00000.png f0000_14/u0000_14/u0000_14_00000.png\n")
    return hashlib.md5(Path(path).read_bytes()).hexdigest()


@contextmanager
def serve(folder, faults=()):
    """Serve `folder` on loopback. Yields the server, with `.url` and the `.requests` that it got.

    The first requests meet `faults` in turn: "truncated", "corrupt" or "busy".
    """
    faults = list(faults)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            fault, file = faults.pop(0) if faults else None, Path(folder, self.path.lstrip("/"))
            if fault == "busy" or not file.is_file():
                return self.send_error(503 if fault == "busy" else 404)
            content = file.read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            damaged = {"truncated": content[: len(content) // 2], "corrupt": content[::-1]}
            self.wfile.write(damaged.get(fault, content))

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
