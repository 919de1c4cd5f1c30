//! The engine that is only `kube-apiserver`, on loopback, and `etcd`, on a Unix socket.

use std::net::{Ipv4Addr, TcpListener};
use std::process::Child;

use aws_lc_rs::encoding::AsDer as _;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;

use super::process::{self, Process};
use super::record::{Engine, Record};
use super::{KUBECONFIG, Local, random};
use crate::download::{Program, stall_limit};
use crate::error::{Error, Result};
use crate::kube::cluster::{Progress, poll};
use crate::syntax::yaml;

const ETCD: Program = Program { name: "etcd", install: "https://etcd.io/docs/latest/install/" };
const APISERVER: Program = Program { name: "kube-apiserver", install: "https://kubernetes.io/releases/download/" };

/// etcd wants a host and a port even here, and makes a socket of that name in its working directory.
/// Being relative, it also fits the limit on a socket's path wherever the repository is.
const SOCKETS: [&str; 2] = ["client:0", "peer:0"];

const ETCD_FLAGS: [&str; 6] = [
    "--data-dir=etcd",
    "--listen-client-urls=unix://client:0",
    "--advertise-client-urls=unix://client:0",
    "--listen-peer-urls=unix://peer:0",
    "--initial-advertise-peer-urls=unix://peer:0",
    "--initial-cluster=default=unix://peer:0",
];

const APISERVER_FLAGS: [&str; 14] = [
    "--etcd-servers=unix://client:0",
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--cert-dir=certificates",
    "--token-auth-file=tokens.csv",
    "--anonymous-auth=false",
    "--authorization-mode=RBAC",
    "--service-cluster-ip-range=10.96.0.0/16",
    // An aggregated API is then sought at its pods, of which there are none, and not at an address
    // in that range, which may be someone's.
    "--enable-aggregator-routing=true",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-account-key-file=signing.key",
    "--service-account-signing-key-file=signing.key",
    // These need controllers or pods.
    "--disable-admission-plugins=ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
];

/// Another program can take a free port before the server does.
const PORT_ATTEMPTS: usize = 3;

/// In the order in which they are stopped.
fn servers(local: &Local) -> [Process; 2] {
    [APISERVER, ETCD].map(|program| Process::of(program, &local.directory))
}

/// Starts the servers unless both run. After a reboot they find their data again.
pub fn start(local: &mut Local, progress: Progress) -> Result<()> {
    if cfg!(not(unix)) {
        return Err(Error::new("the engine apiserver runs only on Unix").help("use --engine kind"));
    }
    let [apiserver, etcd] = servers(local);
    if local.record.is_none() {
        stop(local)?;
        local.save(Record::new(Engine::Apiserver)?)?;
    }
    if apiserver.is_running()? && etcd.is_running()? {
        return await_ready(local, &mut []);
    }
    progress("Starting etcd and kube-apiserver");
    let attempt = || launch(local).and_then(|mut children| await_ready(local, &mut children));
    let mut result = attempt();
    for _ in 1..PORT_ATTEMPTS {
        if result.as_ref().is_err_and(|error| error.message.contains("address already in use")) {
            result = attempt();
        }
    }
    result
}

pub fn stop(local: &Local) -> Result<()> {
    servers(local).iter().try_for_each(Process::stop)
}

fn launch(local: &Local) -> Result<[(Program, Child); 2]> {
    stop(local)?;
    for socket in SOCKETS.map(|name| local.directory.join(name)) {
        process::remove(&socket).map_err(|error| Error::io("delete", &socket, error))?;
    }
    let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    let port = free.map_err(|error| Error::io("listen on", "127.0.0.1", error))?.port();
    let token = random::<32>()?;
    local.write("tokens.csv", &format!("{token},admin,admin,system:masters\n"))?;
    local.write("signing.key", &signing_key().ok_or_else(|| Error::bug("cannot make a key"))?)?;
    local.write(KUBECONFIG, &kubeconfig(local, port, &token)?)?;

    let run = |program: Program, flags: &[&str]| {
        let mut server = program.args(flags).directory(&local.directory);
        // etcd takes settings from its environment, and neither needs the credentials in it.
        let kept = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME");
        server.command.env_clear().envs(kept);
        Process::of(program, &local.directory).start(server).map(|child| (program, child))
    };
    let port = format!("--secure-port={port}");
    Ok([run(ETCD, &ETCD_FLAGS)?, run(APISERVER, &[&APISERVER_FLAGS[..], &[&port]].concat())?])
}

fn await_ready(local: &Local, children: &mut [(Program, Child)]) -> Result<()> {
    let failure = |program: Program, what: &str| {
        let said = Process::of(program, &local.directory).last_words();
        Error::new(format!("{} {what}\n{said}", program.name).trim_end())
    };
    let (cluster, limit) = (local.cluster()?, stall_limit()?);
    let ready = poll(limit, || {
        for (program, child) in children.iter_mut() {
            if let Ok(Some(status)) = child.try_wait() {
                return Err(failure(*program, &format!("ended as it started, with {status}"))
                    .help("mend what it reports, or start afresh after `stackwright local destroy`"));
            }
        }
        Ok(cluster.is_ready()?.then_some(()))
    })?;
    ready.ok_or_else(|| {
        failure(APISERVER, &format!("was not ready after {} s", limit.as_secs_f64()))
            .help("run the command again, or raise STACKWRIGHT_TIMEOUT")
    })?;
    // The API server logs the values of objects that it cannot make sense of.
    servers(local).iter().try_for_each(Process::discard_log)
}

/// The key for the tokens of service accounts, without which the server does not start.
fn signing_key() -> Option<String> {
    let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).ok()?;
    let encoded = BASE64_STANDARD.encode(pair.private_key().as_der().ok()?.as_ref());
    Some(format!("-----BEGIN EC PRIVATE KEY-----\n{encoded}\n-----END EC PRIVATE KEY-----\n"))
}

/// It trusts only the certificate that the server makes for itself, so the token goes to no other.
fn kubeconfig(local: &Local, port: u16, token: &str) -> Result<String> {
    let name = "stackwright-local";
    let authority = local.directory.join("certificates/apiserver.crt");
    let cluster =
        json!({ "server": format!("https://127.0.0.1:{port}"), "certificate-authority": authority.to_string_lossy() });
    yaml::write(&[json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "contexts": [{ "name": name, "context": { "cluster": name, "user": name } }],
        "clusters": [{ "name": name, "cluster": cluster }],
        "users": [{ "name": name, "user": { "token": token } }],
    })])
}
