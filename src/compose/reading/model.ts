// What `docker compose config` prints, as far as one key's meaning depends on another's. It has only the long syntax.

export interface Project {
  readonly services?: Record<string, ComposeService>;
  readonly volumes?: Record<string, { readonly name: string }>;
  readonly configs?: Record<string, FileSource>;
  readonly secrets?: Record<string, FileSource>;
}

export interface ComposeService {
  readonly image?: string;
  readonly command?: string[] | null;
  readonly entrypoint?: string[] | null;
  readonly environment?: Record<string, string | null>;
  readonly restart?: string;
  readonly scale?: number;
  readonly cpu_period?: number;
  readonly deploy?: { readonly replicas?: number; readonly restart_policy?: { readonly condition?: string } };
  readonly depends_on?: Record<string, Dependency>;
  readonly healthcheck?: Healthcheck;
  readonly profiles?: string[];
  readonly links?: string[];
  readonly networks?: Record<string, object | null>;
  readonly ports?: Port[];
  readonly expose?: string[];
  readonly volumes?: Mount[];
  readonly volumes_from?: string[];
  readonly [extension: `x-${string}`]: unknown;
}

export interface Dependency {
  readonly condition: string;
  readonly required?: boolean;
}

export interface Healthcheck {
  readonly test?: string[];
  readonly disable?: boolean;
  readonly interval?: string;
  readonly timeout?: string;
  readonly start_period?: string;
  readonly retries?: number;
}

export interface Port {
  readonly target: number;
  readonly published?: string;
  readonly host_ip?: string;
  readonly protocol?: string;
}

export interface Mount {
  readonly type: string;
  readonly source?: string;
  /** The source before Compose made it absolute. This key is ours. */
  readonly written?: string;
  readonly target: string;
  readonly read_only?: boolean;
  readonly bind?: { readonly propagation?: string };
  readonly tmpfs?: { readonly size?: string };
}

/** A top-level config or secret. */
export interface FileSource {
  readonly name: string;
  readonly file?: string;
  readonly content?: string;
  readonly environment?: string;
  readonly external?: boolean;
}

/** A service's use of one. */
export interface FileUse {
  readonly source: string;
  readonly target?: string;
  readonly uid?: string;
  readonly gid?: string;
  readonly mode?: string | number;
}
