"""Certificates for `mien serve`. A browser gives a page from another computer the camera only over HTTPS."""

import ssl
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID

from analysis.errors import MienError

_VALID_FOR = timedelta(days=800)  # Apple's systems refuse more than 825


def self_signed(data_dir: Path, hosts: Sequence[str]) -> Path:
    """Return the file with the installation's own key and certificate. It is kept, so browsers ask only once."""
    path = data_dir / "certificate.pem"
    if not path.exists() or _read(path).not_valid_after_utc < datetime.now(UTC):
        with NamedTemporaryFile(dir=data_dir, delete=False) as draft:
            draft.write(_make(hosts))
        Path(draft.name).replace(path)
    return path


def check_pair(certificate: Path, key: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise MienError(
            f"{certificate} and {key} must be a certificate and its key, in PEM form with no passphrase: {error}"
        ) from error


def fingerprint(certificate: Path) -> str:
    return _read(certificate).fingerprint(hashes.SHA256()).hex(":").upper()


def _read(path: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(path.read_bytes())
    except ValueError as error:
        raise MienError(f"{path} holds no certificate.") from error


def _make(hosts: Sequence[str]) -> bytes:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Mien")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))  # the other computer's clock may be behind
        .not_valid_after(now + _VALID_FOR)
        .add_extension(x509.SubjectAlternativeName(map(_general_name, hosts)), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()) + certificate.public_bytes(Encoding.PEM)


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())
