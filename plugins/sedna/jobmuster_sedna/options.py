"""The plugin's flags."""

from collections.abc import Mapping

from jobmuster import Option, quoted

EDGE_ADDRESS = Option(
    "sedna-edge-address",
    "HOST:PORT on which to serve Sedna's local controllers, who cannot authenticate. Off if empty.",
)
LC_SERVER = Option(
    "sedna-lc-server", "Where Sedna workers reach their local controller.", "http://localhost:9100"
)
INITIALIZER_IMAGE = Option(
    "sedna-storage-initializer-image",
    "The image that downloads Models and Datasets for Sedna workers.",
    "kubeedge/sedna-storage-initializer:v0.3.0",
)
S3_KEYS = Option(
    "sedna-s3-keys",
    "How Sedna workers get S3 keys: reference (secretKeyRef), or literal (in the pod's spec).",
    "reference",
)
OPTIONS = (EDGE_ADDRESS, LC_SERVER, INITIALIZER_IMAGE, S3_KEYS)


def wants_literal_keys(options: Mapping[str, str]) -> bool:
    return S3_KEYS.read(options).choice(("reference", "literal"), S3_KEYS.default) == "literal"


def edge_address(options: Mapping[str, str]) -> tuple[str, int] | None:
    """An empty host stands for every interface."""
    flag = EDGE_ADDRESS.read(options)
    if not flag.value:
        return None
    host, colon, port = flag.string().rpartition(":")
    if not (colon and port.isdecimal() and len(port) <= 5 and 0 < int(port) < 2**16):
        flag.refuse(f"must be HOST:PORT or :PORT, not {quoted(flag.value)}")
    return host.strip("[]"), int(port)
