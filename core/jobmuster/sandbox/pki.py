"""Keys and certificates for one control plane."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from attrs import frozen
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

_SERVER = ExtendedKeyUsageOID.SERVER_AUTH
_CLIENT = ExtendedKeyUsageOID.CLIENT_AUTH
_USAGES = {
    "etcd": (_SERVER, _CLIENT),  # etcd dials itself.
    "api-server": (_SERVER,),
    "api-server-client": (_CLIENT,),  # Shown to etcd and to the node.
    "node": (_SERVER,),
}
_LOOPBACK = x509.SubjectAlternativeName(
    [x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName("localhost")]
)
_SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=True,
    encipher_only=False,
    decipher_only=False,
)


@frozen
class Pki:
    """A folder of PEM files. The authority's key is never stored, so nothing can add to them."""

    directory: Path

    @property
    def ca(self) -> Path:
        return self.cert("ca")

    def cert(self, name: str) -> Path:
        return self.directory / f"{name}.crt"

    def key(self, name: str) -> Path:
        return self.directory / f"{name}.key"

    def generate(self) -> None:
        self.directory.mkdir(mode=0o700, exist_ok=True)
        ca_key = ec.generate_private_key(ec.SECP256R1())
        authority = (
            _certificate("ca", ca_key, ca_key)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(_SIGNS_CERTIFICATES, critical=True)
        )
        self._sign("ca", authority, ca_key)
        for name, usages in _USAGES.items():
            leaf = (
                _certificate(name, self._new_key(name), ca_key)
                .add_extension(x509.ExtendedKeyUsage(usages), critical=False)
                .add_extension(_LOOPBACK, critical=False)
            )
            self._sign(name, leaf, ca_key)
        self._new_key("service-accounts")

    def _new_key(self, name: str) -> ec.EllipticCurvePrivateKey:
        key = ec.generate_private_key(ec.SECP256R1())
        pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        write_secret(self.key(name), pem.decode())
        return key

    def _sign(
        self, name: str, builder: x509.CertificateBuilder, ca_key: ec.EllipticCurvePrivateKey
    ) -> None:
        certificate = builder.sign(ca_key, hashes.SHA256())
        self.cert(name).write_bytes(certificate.public_bytes(serialization.Encoding.PEM))


def write_secret(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text)


def _name(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"jobmuster-sandbox-{name}")])


def _certificate(
    name: str, key: ec.EllipticCurvePrivateKey, ca_key: ec.EllipticCurvePrivateKey
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(_name(name))
        .issuer_name(_name("ca"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=365))
        # From Python 3.13 on, verification is strict and requires both identifiers.
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False
        )
    )
