import { asObject, parseObject, textField } from "../../files/json";
import { send, serverTime } from "../http";
import { messageOf } from "../terminal";

const DEFAULT_ENDPOINT = "https://compute.googleapis.com/compute/v1/";
const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
/** In the order in which the Google provider reads them. */
const PROJECT_VARIABLES = ["GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"];
const LOGIN_ADVICE = 'run "gcloud auth application-default login", or set a fresh GOOGLE_OAUTH_ACCESS_TOKEN';

export interface Metadata {
  readonly items?: readonly { readonly key: string; readonly value?: string }[];
}

export function metadataValue(metadata: Metadata | undefined, key: string): string | undefined {
  return metadata?.items?.find((item) => item.key === key)?.value;
}

export function chooseProject(option: string | undefined): string {
  const project = option || PROJECT_VARIABLES.map((name) => process.env[name]).find(Boolean);
  if (!project) throw new Error("no project is set; pass --project, or set GOOGLE_PROJECT");
  return project;
}

/** Reads from Compute Engine with the Google provider's settings for the token and the endpoint. */
export class ComputeApi {
  public static async connect(): Promise<ComputeApi> {
    const endpoint = (process.env.GOOGLE_COMPUTE_CUSTOM_ENDPOINT || DEFAULT_ENDPOINT).replace(/\/?$/, "/");
    if (!/^https?:/.test(endpoint) || !URL.canParse(endpoint)) {
      throw new Error(`GOOGLE_COMPUTE_CUSTOM_ENDPOINT is not a URL; it should look like ${DEFAULT_ENDPOINT}`);
    }
    const token = process.env.GOOGLE_OAUTH_ACCESS_TOKEN?.trim();
    return new ComputeApi(endpoint, token ? { authorization: `Bearer ${token}` } : await defaultCredentialHeaders());
  }

  /** Google's time at its latest answer, in milliseconds. */
  public now = Date.now();

  private constructor(
    private readonly endpoint: string,
    private readonly headers: Record<string, string>,
  ) {}

  /** A resource by its path or self link, or undefined if there is none. */
  public async find<Resource>(link: string, method = "GET"): Promise<Resource | undefined> {
    const path = resourcePath(link);
    const reply = await send(new URL(path, this.endpoint), { method, headers: this.headers });
    this.now = serverTime(reply);
    const body = parseObject(reply.body.toString());
    if (reply.status === 200 && body) return body as Resource;
    if (reply.status === 404) return undefined;
    const reason = textField(asObject(body?.error), "message") ?? "its answer is not what the API sends";
    const advice = reply.status === 401 ? `; ${LOGIN_ADVICE}` : "";
    throw new Error(`Compute Engine answered ${reply.status} for ${path.split("?")[0]}: ${reason}${advice}`);
  }

  public async get<Resource>(link: string, method?: string): Promise<Resource> {
    const resource = await this.find<Resource>(link, method);
    if (!resource) {
      throw new Error(`${resourcePath(link)} does not exist; check the name, the location and the project`);
    }
    return resource;
  }
}

/** Self links name Google's public host, whichever endpoint returned them. */
export function resourcePath(link: string): string {
  return link.replace(/^https?:\/\/.*?\/(?=projects\/)/, "").replace(/^(?!projects\/)/, "./");
}

async function defaultCredentialHeaders(): Promise<Record<string, string>> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- It is slow to load, and a token needs none of it.
  const { GoogleAuth } = require("google-auth-library") as typeof import("google-auth-library");
  try {
    return Object.fromEntries(await new GoogleAuth({ scopes: SCOPE }).getRequestHeaders());
  } catch (cause) {
    throw new Error(`no usable Google credentials (${messageOf(cause)}); ${LOGIN_ADVICE}`, { cause });
  }
}
