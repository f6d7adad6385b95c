//! HTTPS, with a private CA and a client certificate.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use crate::fake::{Fake, reader};
use crate::support::Scratch;

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority(name: &str) -> Authority {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn issue(authority: &Authority, host: &str) -> (rcgen::Certificate, KeyPair) {
    let key = KeyPair::generate().unwrap();
    (CertificateParams::new([host.to_owned()]).unwrap().signed_by(&key, authority).unwrap(), key)
}

fn server(authority: &Authority, host: &str, wants_client: bool) -> Fake {
    let provider = gatevet::wire::cryptography();
    let mut roots = RootCertStore::empty();
    roots.add(authority.der().clone()).unwrap();
    let clients = if wants_client {
        WebPkiClientVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider)).build().unwrap()
    } else {
        WebPkiClientVerifier::no_client_auth()
    };
    let (certificate, key) = issue(authority, host);
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(clients);
    Fake::secure(
        config.with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap()).unwrap(),
        vec![reader("look")],
    )
}

#[test]
fn a_private_ca_is_trusted_only_when_named_and_a_bad_certificate_never() {
    let (scratch, ca) = (Scratch::new(), authority("ours"));
    scratch.write("ca.pem", ca.pem());
    scratch.write("other.pem", authority("another").pem());
    scratch.write("text.pem", "no certificate");
    let (good, misnamed) = (server(&ca, "127.0.0.1", false), server(&ca, "other.invalid", false));
    scratch.run(&good.aim(&["lint"])).exits(3).says("--ca-cert");
    scratch.run(&good.aim(&["lint", "--ca-cert", "other.pem"])).exits(3).says("certificate");
    scratch.run(&good.aim(&["lint", "--ca-cert", "text.pem"])).exits(2).says("text.pem does not hold a certificate");
    scratch.run(&misnamed.aim(&["lint", "--ca-cert", "ca.pem"])).exits(3).says("certificate");
    assert!(good.received().is_empty() && misnamed.received().is_empty());
    scratch.run(&good.aim(&["lint", "--ca-cert", "ca.pem"])).exits(0).says("look");
}

#[test]
fn a_client_certificate_is_presented() {
    let (scratch, ca) = (Scratch::new(), authority("ours"));
    let (certificate, key) = issue(&ca, "client.invalid");
    scratch.write("ca.pem", ca.pem());
    scratch.write("client.pem", certificate.pem() + &key.serialize_pem());
    let fake = server(&ca, "127.0.0.1", true);
    scratch.run(&fake.aim(&["lint", "--ca-cert", "ca.pem"])).exits(3);
    scratch.run(&fake.aim(&["lint", "--ca-cert", "ca.pem", "--client-cert", "client.pem"])).exits(0).says("look");
}
