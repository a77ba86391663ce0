// Clients of the proxy, and a certificate authority for it.
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:http2";
import { get as getSecurely } from "node:https";
import { text } from "node:stream/consumers";
import { connect as connectSecurely, type TLSSocket } from "node:tls";
import { type ProxyCertificate, Secret } from "../../src";
import { until, type Vm } from "../sandbox";
import { httpRequest, limitWait } from "../sandbox/http";

export const domain = "shop.example.com";
// The VM's address on Docker's bridge.
const AUTHORITY = "172.17.0.1";

/**
 * Starts Pebble on the VM, which is also the domain. It challenges each order at once. Gives the proxy's settings for
 * it, and the root of the certificates that it issues.
 */
export async function startAuthority(vm: Vm, certificateValidityPeriod: number) {
  const pebble = { listenAddress: ":14000", managementListenAddress: "127.0.0.1:15000", httpPort: 80, tlsPort: 443 };
  const settings = JSON.stringify({
    pebble: { ...pebble, certificateValidityPeriod, certificate: "/run/api.pem", privateKey: "/run/api.key" },
  });
  const acmeCaCertificate = await vm.sh(`set -e; cd /run; echo '${settings}' >pebble.json
    echo '${vm.address} ${domain}' >>/etc/hosts
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pebble -keyout api.key -out api.pem \\
      -addext subjectAltName=IP:${AUTHORITY},IP:127.0.0.1 2>/dev/null
    iptables -A INPUT -i docker0 -p tcp --dport 14000 -j ACCEPT
    systemd-run -q -u pebble -E PEBBLE_VA_NOSLEEP=1 -E PEBBLE_WFE_NONCEREJECT=0 -E PEBBLE_AUTHZREUSE=0 \\
      pebble -config /run/pebble.json; cat api.pem`);
  const root = await until("Pebble", () => vm.sh("curl -sS --cacert /run/api.pem https://127.0.0.1:15000/roots/0"));
  return { acme: { acmeDirectory: `https://${AUTHORITY}:14000/dir`, acmeCaCertificate }, root };
}

export async function askSecurely(vm: Vm, ca: string, name = domain): Promise<{ version: string; serial: string }> {
  const options = { host: vm.address, servername: name, headers: { host: name }, ca, agent: false, timeout: 5000 };
  const [response] = await once(limitWait(getSecurely(options)), "response");
  const serial = (response.socket as TLSSocket).getPeerCertificate().serialNumber;
  return { version: (await text(response)).split(" ")[0], serial };
}

/** The status of an empty CONNECT over HTTP/2. The echo app answers 405, and the proxy 404 if no route takes it. */
export async function statusOfConnect(vm: Vm): Promise<number> {
  const session = connect(`https://${vm.address}`, { servername: domain, rejectUnauthorized: false });
  try {
    await once(session, "connect");
    const [headers] = await once(session.request({ ":method": "CONNECT", ":authority": domain }).end(), "response");
    return headers[":status"];
  } finally {
    session.destroy();
  }
}

export function ownCertificate(name: string, version?: string): ProxyCertificate {
  const secret = (part: string) => Secret.fromSecretManager(`${name}-${part}`, { version });
  return { chain: secret("chain"), key: secret("key") };
}

/** A self-signed one, by the VM's openssl. */
export async function issueCertificate(vm: Vm, names: string[]): Promise<{ chain: string; key: string }> {
  const pem =
    await vm.sh(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90 -subj /CN=own \\
    -keyout - -addext 'subjectAltName=${names.map((name) => `DNS:${name}`).join()}' 2>/dev/null`);
  const start = pem.indexOf("-----BEGIN CERTIFICATE");
  return { chain: pem.slice(start), key: pem.slice(0, start) };
}

/** Over HTTPS, whatever the certificate. Gives the echo app's version, or the status and where it leads. */
export async function visit(vm: Vm, host: string, path = "/"): Promise<string> {
  const createConnection = () =>
    connectSecurely({ host: vm.address, port: 443, servername: host, rejectUnauthorized: false });
  const { status, headers, body } = await httpRequest({ agent: undefined, createConnection, path, headers: { host } });
  return status === 200 ? body.split(" ")[0] : `${status} ${headers.location ?? ""}`.trim();
}

/** A WebSocket to the echo app. `ask` gives the version that answers on it, and fails once it has been cut. */
export async function holdConnection(vm: Vm, path: string): Promise<{ ask(): Promise<string>; close(): void }> {
  const sent = request({
    host: vm.address,
    path,
    agent: false,
    headers: { connection: "Upgrade", upgrade: "websocket" },
  });
  const [, socket] = await once(sent.end(), "upgrade");
  const lines = socket[Symbol.asyncIterator]();
  const ask = async () => {
    socket.write("hello\n");
    return (await lines.next()).value.toString().split(" ")[0];
  };
  return { ask, close: () => socket.destroy() };
}
