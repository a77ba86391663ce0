// Rules that span several fields of a site, several sites, or the proxy and the ports.
import { type Checks, eachEntry } from "../terraform/checks/checks";
import type { Given } from "../terraform/checks/props";
import {
  distinct,
  flatten,
  get,
  getOr,
  hasAny,
  isEmpty,
  length,
  mapToList,
  sort,
  unless,
} from "../terraform/staged/collections";
import { Expression, expression, type Value, type ValueMap } from "../terraform/staged/expression";
import { and, contains, equals, exceeds, isNull, isSet, not, or, when } from "../terraform/staged/logic";
import { matches, quoted, replace, text } from "../terraform/staged/text";
import { claim, refuseClashes } from "./claims";
import { Protocol } from "./container";
import { PORT_MAPPING } from "./container-shape";
import { type HttpProxy, LETS_ENCRYPT, PROXY, PROXY_WIDE, trimmedPrefix } from "./proxy";
import { hasOwnNetwork, type ResolvedService, type Services } from "./services";

const PROXY_PORTS = [80, 443];

function hasProxy(given: Given): Value {
  return hasAny(given(PROXY).byPath);
}

export function hasDomains(proxy: Value<HttpProxy>): Value {
  return hasAny(get(proxy, "domains"));
}

export function checkProxy(checks: Checks, given: Given, services: Services): void {
  const { say } = checks;
  checks.about("The proxy's domains, certificates and ports.");
  if (hasProxy(given) === false) return;
  checks.refuseEach(given(PROXY), (proxy, path) => {
    const areSet = {
      email: isSet(get(proxy, "email")),
      acmeDirectory: isSet(unless(get(proxy, "acmeDirectory"), LETS_ENCRYPT)),
      acmeCaCertificate: isSet(get(proxy, "acmeCaCertificate")),
      certificate: isSet(get(proxy, "certificate")),
    };
    return eachEntry(bySpeltName(checks, proxy, areSet), "name, is_set", (isGiven, name) => ({
      when: and(isGiven, not(hasDomains(proxy))),
      message: say`${path}.${name} is for certificates, and there are no domains to get them for; add domains, or remove it`,
    }));
  });
  checks.refuseEach(given(PROXY), (proxy, path) =>
    eachEntry(get(proxy, "domains"), "domain", (domain) => ({
      when: and(isWildcard(domain), isNull(get(proxy, "certificate"))),
      message: say`${path}.domains has the wildcard ${quoted(domain)}, for which the proxy cannot get a certificate; give your own as certificate, or list each name`,
    })),
  );
  checks.refuseEach(given(PROXY), (proxy, path) => {
    const exact = distinct(mapToList(get(proxy, "domains"), "domain", (each) => each, isExact));
    return eachEntry(get(proxy, "redirectFrom"), "name", (name) => ({
      when: not(or(equals(length(exact), 1), contains(mapToList(exact, "domain", withoutWww), withoutWww(name)))),
      message: say`${path}.<redirectFrom> has ${quoted(name)}, and it is not clear where that should lead; in domains, list the same name with or without "www.", or only one name that is no wildcard`,
    }));
  });
  checks.refuseEach(given(PORT_MAPPING), (port, path) => ({
    when: and(
      hasProxy(given),
      contains(PROXY_PORTS, get(port, "hostPort")),
      equals(get(port, "protocol"), Protocol.TCP),
    ),
    message: say`${path} takes TCP port 80 or 443, which the proxy listens on; remove it, or use another <hostPort>`,
  }));
  checks.refuseEach(services, (service, path) => {
    const check = get(service, "healthCheck");
    const ports = [getOr(getOr(check, "http"), "port", 0), getOr(getOr(check, "tcp"), "port", 0)];
    return {
      when: and(hasProxy(given), not(hasOwnNetwork(service)), or(...ports.map((port) => contains(PROXY_PORTS, port)))),
      message: say`${path} is on the VM's network and has port 80 or 443, which the proxy listens on; give it a proxy too, or use another port`,
    };
  });
}

/** One proxy serves them all. */
export function checkSites(checks: Checks, services: Services): void {
  const { say } = checks;
  const disagree = (terms: Value): Value => exceeds(length(distinct(terms)), 1);
  refuseClashes(checks, services, {
    name: "routes",
    claimsOf: ofSite((proxy, claimAs) => {
      const prefix = trimmedPrefix(get(proxy, "pathPrefix"));
      const routes = (field: "domains" | "redirectFrom"): Value =>
        mapToList(distinct(get(proxy, field)), "host", (host) =>
          claimAs(`.${checks.spell(field)}`, text`${host}${prefix}`),
        );
      const anyHost = when(isEmpty(get(proxy, "domains")), [claimAs("", text`*${prefix}`)], []);
      return flatten([routes("domains"), routes("redirectFrom"), anyHost]);
    }),
    message: (paths, route) =>
      say`${paths} both take the requests for ${quoted(route)}; give one other domains or another <pathPrefix>`,
  });
  refuseClashes(checks, services, {
    name: "proxy_settings",
    claimsOf: ofSite((proxy, claimAs) => {
      const ranges = sort(distinct(get(proxy, "trustedProxies")));
      const settings = PROXY_WIDE.map((name) => [name, quoted(name === "trustedProxies" ? ranges : get(proxy, name))]);
      return mapToList(
        bySpeltName(checks, proxy, Object.fromEntries(settings)),
        "name, json",
        (json, name) => claimAs("", name, json),
        (json) => not(contains(["null", "[]"], json)),
      );
    }),
    clashes: disagree,
    message: (paths, name) =>
      say`${paths} disagree on ${name}, which holds for the VM's one proxy; make it the same, or set it in only one`,
  });
  refuseClashes(checks, services, {
    name: "certificates",
    claimsOf: ofSite((proxy, claimAs) =>
      mapToList(
        distinct(flatten([get(proxy, "domains"), get(proxy, "redirectFrom")])),
        "host",
        (host) => claimAs(".certificate", host, quoted(get(proxy, "certificate"))),
        () => isSet(get(proxy, "certificate")),
      ),
    ),
    clashes: disagree,
    message: (paths, host) =>
      say`${paths} differ, and ${quoted(host)} can have only one; make them the same, or set it in only one`,
  });
}

/** Makes a claim in the name of a field of the site. */
type ClaimAs = (field: string, on: Value, terms?: Value) => Value;

function ofSite(claimsOf: (proxy: Value<HttpProxy>, claimAs: ClaimAs) => Value) {
  return (service: Value<ResolvedService>, path: Value): Value => {
    const claimAs: ClaimAs = (field, on, terms) => claim(service, text`${path}.proxy${field}`, on, terms);
    return flatten(mapToList([get(service, "proxy")], "proxy", (proxy) => claimsOf(proxy, claimAs), isSet));
  };
}

/** In a module it is one expression, so that a rule about its entries is written once. */
function bySpeltName(checks: Checks, proxy: Value, fields: ValueMap): Value {
  const spelt = Object.fromEntries(Object.entries(fields).map(([name, value]) => [checks.spell(name), value]));
  return proxy instanceof Expression ? expression(spelt) : spelt;
}

function isWildcard(domain: Value): Value {
  return matches(domain, /^\*/);
}

function isExact(domain: Value): Value {
  return not(isWildcard(domain));
}

function withoutWww(host: Value): Value {
  return replace(host, /^www\./, "");
}
