import { pattern, type ShapeOf, wholeNumber } from "../terraform/schema/schema";
import { FLAG, PORT, PROCESS_TEXT } from "./rules";

/** The timing of a health check. */
export interface HealthCheckOptions {
  /**
   * How long a new container may take to pass the check for the first time. After that, the deploy fails.
   * @default 60
   */
  readonly startupSeconds?: number;
  /**
   * How long one probe may take before it counts as failed.
   * @default 5
   */
  readonly timeoutSeconds?: number;
  /**
   * The time between probes, once the check has first passed.
   * @default 10
   */
  readonly intervalSeconds?: number;
  /**
   * How many probes in a row must fail before a deployed container is restarted.
   * @default 3
   */
  readonly failureThreshold?: number;
}

/** The options of `HealthCheck.http`. */
export interface HttpHealthCheckOptions extends HealthCheckOptions {
  /**
   * The path that the probe requests.
   * @default "/"
   */
  readonly path?: string;
  /**
   * Headers to send, such as `Host`. Anyone who can read the VM's metadata can read them.
   * @default - none, and `Host` names localhost
   */
  readonly headers?: Record<string, string>;
  /**
   * Sends the probe over HTTPS, without verifying the certificate.
   * @default false
   */
  readonly https?: boolean;
}

/** The request of a check that `HealthCheck.http` made. */
export interface HttpProbe {
  /** The port that the container listens on. */
  readonly port: number;
  readonly path?: string;
  readonly headers?: Record<string, string>;
  readonly https?: boolean;
}

/** The port of a check that `HealthCheck.tcp` made. */
export interface TcpProbe {
  /** The port that the container listens on. */
  readonly port: number;
}

/** How to tell that a container works. */
export class HealthCheck {
  /** Passes when a GET to the container's port is answered with 2xx or 3xx. */
  static http(port: number, options: HttpHealthCheckOptions = {}): HealthCheck {
    const { path, headers, https, ...timing } = options;
    return new HealthCheck({ ...timing, http: { port, path, headers, https } });
  }

  /** Passes when the container's port accepts a connection. */
  static tcp(port: number, options: HealthCheckOptions = {}): HealthCheck {
    return new HealthCheck({ ...options, tcp: { port } });
  }

  /** Passes when a command in the container exits 0. No shell reads it. */
  static command(command: string[], options: HealthCheckOptions = {}): HealthCheck {
    return new HealthCheck({ ...options, command });
  }

  /** No check, not even the image's `HEALTHCHECK`: the container only has to stay up. */
  static none(): HealthCheck {
    return new HealthCheck({ none: true });
  }

  /** Passes when a GET is answered with 2xx or 3xx. */
  declare readonly http?: HttpProbe;
  /** Passes when the port accepts a connection. */
  declare readonly tcp?: TcpProbe;
  /** Passes when this exits 0 in the container. No shell reads it. */
  declare readonly command?: string[];
  /** No check, not even the image's `HEALTHCHECK`. */
  declare readonly none?: boolean;
  declare readonly startupSeconds?: number;
  declare readonly timeoutSeconds?: number;
  declare readonly intervalSeconds?: number;
  declare readonly failureThreshold?: number;

  private constructor(fields: HealthCheck) {
    Object.assign(this, fields);
  }
}

export const HTTP_PROBE: ShapeOf<HttpProbe> = {
  name: "http_probe",
  fields: {
    port: { ...PORT, required: true },
    path: {
      kind: "string",
      default: "/",
      rule: pattern(/^\/[!-~]*$/, 'start it with "/", and percent-encode spaces and other characters'),
    },
    headers: {
      kind: "map",
      item: { kind: "string", confidential: true, rule: pattern(/^[\t -~]*$/, "use one line of ASCII") },
      keyRule: pattern(/^[\w!#$%&'*+.^`|~-]+$/, 'use a header\'s name with no ":", as in "Host"'),
    },
    https: FLAG,
  },
};

const TCP_PROBE: ShapeOf<TcpProbe> = { name: "tcp_probe", fields: { port: { ...PORT, required: true } } };

export const HEALTH_CHECK: ShapeOf<HealthCheck> = {
  name: "health_check",
  oneOf: ["http", "tcp", "command", "none"],
  fields: {
    http: { kind: "object", shape: HTTP_PROBE },
    tcp: { kind: "object", shape: TCP_PROBE },
    command: { kind: "list", item: PROCESS_TEXT },
    none: { kind: "bool", rule: pattern(/^true$/, "use true, or leave it out") },
    startupSeconds: { kind: "number", default: 60, rule: wholeNumber(1, 3600) },
    timeoutSeconds: { kind: "number", default: 5, rule: wholeNumber(1, 300) },
    intervalSeconds: { kind: "number", default: 10, rule: wholeNumber(1, 3600) },
    failureThreshold: { kind: "number", default: 3, rule: wholeNumber(1, 100) },
  },
};
