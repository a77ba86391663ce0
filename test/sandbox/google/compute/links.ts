const BASE = "https://www.googleapis.com/compute/v1/";

/** Route patterns for the places where resources live. */
export const GLOBAL = "projects/*/global";
export const REGIONAL = "projects/*/regions/*";
export const ZONAL = "projects/*/zones/*";

export const pathOf = (link: string): string => link.replace(/^.*?(?=projects\/)/, "").replace(/\?.*/, "");
export const linkTo = (path: string): string => BASE + pathOf(path);
export const nameOf = (link: string): string => pathOf(link).split("/").at(-1)!;
export const projectOf = (link: string): string => pathOf(link).split("/")[1];

/** The zone, the region or `projects/PROJECT/global` that holds a resource. */
export const placeOf = (link: string): string => /^projects\/[^/]+\/(global|\w+\/[^/]+)/.exec(pathOf(link))![0];

/** The region that holds a zonal or regional resource. */
export const regionOf = (link: string): string => placeOf(link).replace(/zones\/(.+)-[a-z]$/, "regions/$1");

/** The `zone` or `region` field of what lies under a path. */
export function locationField(path: string): { zone?: string; region?: string } {
  const [place, field] = /^projects\/[^/]+\/(zone|region)s\/[^/]+/.exec(path) ?? [];
  return place ? { [field]: linkTo(place) } : {};
}

/** The API takes a full URL, a path with or without the project, or a name within `collection`. */
export function expand(reference: string, collection: string): string {
  if (reference.includes("projects/")) return pathOf(reference);
  return reference.includes("/") ? `projects/${projectOf(collection)}/${reference}` : `${collection}/${reference}`;
}
