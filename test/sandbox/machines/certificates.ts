import { readFileSync } from "node:fs";
import { join } from "node:path";
import { output } from "../../../scripts/process";
import { toolProgram } from "../../../scripts/tools/catalog";

export interface Certificates {
  readonly authority: string;
  readonly cert: string;
  readonly key: string;
}

/** A throw-away authority, which only the VMs trust, and its certificate for the given hosts. */
export async function issueCertificates(directory: string, hosts: readonly string[]): Promise<Certificates> {
  const issue = (name: string, args: string[]): Promise<string> =>
    output(
      toolProgram("guest", "openssl"),
      [
        ...["req", "-x509", "-config", "/dev/null", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
        ...["-days", "30", "-subj", `/CN=sandbox ${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`, ...args],
      ],
      { cwd: directory },
    );
  await issue("authority", ["-addext", "basicConstraints=critical,CA:TRUE", "-addext", "keyUsage=keyCertSign"]);
  const names = hosts.map((host) => `DNS:${host}`).join();
  await issue("server", ["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", `subjectAltName=${names}`]);

  const read = (file: string): string => readFileSync(join(directory, file), "utf8");
  return { authority: read("authority.pem"), cert: read("server.pem"), key: read("server.key") };
}
