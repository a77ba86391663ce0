// docs/migrating-from-konlet.md, as something that a test can follow.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sidesOf } from "./snippets";
import type { Workspace } from "./workspace";

const ROOT = join(__dirname, "..", "..");

export function page(name: string): string {
  return readFileSync(join(ROOT, "docs", name), "utf8");
}

/** The introduction, and then each section. */
export const SECTIONS = page("migrating-from-konlet.md").split(/^## /m);

/** Stands in for Google's module, as far as the page's configurations use it. */
const GOOGLES_MODULE = `
  variable "container" {}
  variable "volumes" {}
  variable "restart_policy" {}
  data "google_compute_image" "coreos" {
    project = "cos-cloud"
    family  = "cos-stable"
  }
  output "source_image" { value = data.google_compute_image.coreos.self_link }
  output "vm_container_label" { value = data.google_compute_image.coreos.name }
  output "metadata_value" {
    value = yamlencode({ spec = { containers = [var.container], volumes = var.volumes, restartPolicy = var.restart_policy } })
  }`;

export function blocks(markdown: string, language: string): string[] {
  return [...markdown.matchAll(new RegExp(`^\`\`\`${language}.*\n([^]*?)^\`\`\``, "gm"))].map(([, body]) => body);
}

/** A workspace's configuration, which starts as one of the page's. */
export class Guide {
  constructor(
    private readonly workspace: Workspace,
    private configuration: string,
  ) {
    symlinkSync(ROOT, join(workspace.directory, "cdktf-container-vm"));
    mkdirSync(join(workspace.directory, "googles-module"));
    writeFileSync(join(workspace.directory, "googles-module", "main.tf"), GOOGLES_MODULE);
  }

  /** With nothing `before`, it appends. */
  edit(before: string, after: string): void {
    expect(this.configuration).toContain(before);
    this.configuration = before ? this.configuration.replace(before, () => after) : this.configuration + after;
    this.workspace.useHcl(
      this.configuration.replace(/"terraform-google-modules\/.*\n.*version.*/, '"./googles-module"'),
    );
  }

  remove(parts: RegExp): void {
    for (const part of this.configuration.match(parts)!) this.edit(part, "");
  }

  /** Makes each change that a section shows as a diff. */
  follow(section: string): void {
    for (const diff of blocks(section, "diff")) this.edit(...sidesOf(diff));
  }
}
