import { CERTIFICATE } from "./containers";

const task = (more: object = {}) => ({ name: "t", args: ["up"], ...more });
const mounted = (...sources: object[]) => sources.map((source, index) => ({ ...source, mountPath: `/${index}` }));
const shareName = (name: string, paths = "container.volumes[0] and container.volumes[1]") =>
  `${paths} are not one volume, but would share the name "${name}" on the VM; give one another memory name, deviceName or hostPath`;
const spelt = (path: string) => `has two volumes or files at "${path}", one with a "/" at its end; move one`;

/**
 * Mistakes, each with the message that both faces give for it. Props are written as in TypeScript: for modules, names
 * and messages are turned into snake case.
 */
export const BAD_CONTAINERS: [container: object, message: string][] = [
  [{ image: undefined }, "container.image is required"],
  [
    { image: "Team/App:1" },
    'container.image "Team/App:1" is not valid; use [registry/]name[:tag][@sha256:digest], with the name in lower case',
  ],
  [
    { env: { "DB URL": "x" } },
    'container.env name "DB URL" is not valid; use a name with no "=", space or control character',
  ],
  [{ env: { "A=B": "x" } }, 'container.env name "A=B" is not valid'],
  ...["ab12".repeat(16), `sha256:${"0".repeat(64)}`, "scratch"].map((image): [object, string] => [
    { image },
    `container.image "${image}" is an image's id or a reserved name, which Docker cannot pull`,
  ]),
  [{ image: `gcr.io/${"a".repeat(256)}:1` }, "container.image has a name of more than 255 characters"],
  [
    { labels: { "container-vm": "x" } },
    'container.labels name "container-vm" is not valid; use ASCII with no "=" or space, and leave "container-vm" to the agent',
  ],
  [{ stopSignal: "0" }, `container.stopSignal "0" is not valid; use a signal's name or number`],
  [
    { sysctls: { "vm.max_map_count": 262144 } },
    'container.sysctls name "vm.max_map_count" is not valid; a container has its own only of',
  ],
  [
    { sidecars: [{ name: "s", image: "a:1", sysctls: { "net.core.somaxconn": 1 } }] },
    `container sets the sysctl "net.core.somaxconn", which needs a network of the containers' own; add ports`,
  ],
  [
    { proxy: { port: 80 }, sysctls: { "net.a": 1 }, sidecars: [{ name: "s", image: "a:1", sysctls: { "net.a": 2 } }] },
    'container and its sidecars share a network, but differ on "net.a" in sysctls; give it one value',
  ],
  [
    { extraHosts: { db: "10.0.0.1" }, sidecars: [{ name: "s", image: "a:1", extraHosts: { db: "10.0.0.2" } }] },
    'container and its sidecars share a network, but differ on "db" in extraHosts; give it one value',
  ],
  [{ extraHosts: { db: "db.example" } }, 'container.extraHosts["db"] "db.example" is not valid; use an IP address'],
  [{ extraHosts: ["db:10.0.0.1"] }, "container.extraHosts is not valid; use a map of names to values"],
  [
    { ports: [{ hostPort: 80, containerPort: 80, hostAddress: "localhost" }] },
    'container.ports[0].hostAddress "localhost" is not valid; use an IPv4 address of the VM',
  ],
  [
    { ports: [undefined, "127.0.0.1"].map((hostAddress) => ({ hostPort: 80, containerPort: 80, hostAddress })) },
    "container.ports[0] and container.ports[1] both take port 80/tcp of the VM; give one another hostPort or hostAddress, or remove it",
  ],
  [
    { volumes: mounted({ disk: { deviceName: "d" }, propagation: "rshared" }) },
    "container.volumes[0].propagation would leave the container's mounts on a disk",
  ],
  [
    { secrets: { A: { secret: "projects/p/secrets/a", location: "us-east1" } } },
    `container.secrets["A"].location is for a secret's id, and this is a full name`,
  ],
  [{ secrets: { A: { secret: "a", location: "global" } } }, 'container.secrets["A"].location "global" is not valid'],
  [{ healthCheck: { none: false } }, "container.healthCheck.none false is not valid; use true, or leave it out"],
  [
    { healthCheck: { http: { port: 80, headers: { Authorization: "hunter2\n" } } } },
    'container.healthCheck.http.headers["Authorization"] is not valid; use one line of ASCII',
  ],
  [{ env: { A: "hunter2\0" } }, 'container.env["A"] is not valid; use text with no NUL character'],
  [{ env: { A: ["hunter2"] } }, 'container.env["A"] is not valid; use text with no NUL character'],
  [{ env: [{ name: "A", value: "hunter2" }] }, "container.env is not valid; use a map of names to values"],
  [{ command: "serve" }, "container.command is not valid; use a list, in square brackets"],
  [{ args: ["a", null] }, "container.args[1] is not valid; use text with no NUL character"],
  [{ privileged: "yes" }, 'container.privileged "yes" is not valid; use true or false'],
  [
    { restartPolicy: "always" },
    'container.restartPolicy "always" is not valid; use one of "Always", "OnFailure", "Never"',
  ],
  [
    { waitForExit: true },
    'container.waitForExit waits for an end that never comes with restartPolicy "Always", the default; set that to "Never" or "OnFailure"',
  ],
  [{ settleSeconds: 1.5 }, "container.settleSeconds 1.5 is not valid; use a whole number from 0 to 3600"],
  [{ cpuLimit: "half" }, 'container.cpuLimit "half" is not valid; use a number from 0.01 to 1024'],
  [{ healthCheck: {} }, "container.healthCheck needs exactly one of http, tcp, command, none"],
  [{ healthCheck: { tcp: 80 } }, "container.healthCheck.tcp is not valid; use an object"],
  [
    { healthCheck: { tcp: { port: 0 } } },
    "container.healthCheck.tcp.port 0 is not valid; use a whole number from 1 to 65535",
  ],
  [{ healthCheck: { command: [] } }, "container.healthCheck.command is empty; give a program and its arguments"],
  ...[{}, { disposable: false }, { hostPath: "/x", memory: { name: "x" }, disposable: true }].map(
    (volume): [object, string] => [
      { volumes: mounted(volume) },
      "container.volumes[0] needs exactly one of named, hostPath, memory, disk; or only disposable",
    ],
  ),
  [
    { volumes: mounted({ disk: { deviceName: "d" }, disposable: true }) },
    "container.volumes[0].disposable is not for a disk or a named volume, which always keeps its data; remove it",
  ],
  [
    { volumes: mounted({ disposable: true, readOnly: true }) },
    "container.volumes[0] is a new folder for this container",
  ],
  [
    { volumes: mounted({ memory: { name: "m" }, disposable: true, propagation: "rslave" }) },
    "container.volumes[0] is disposable, and so this container's alone; remove that, or its propagation",
  ],
  [{ volumes: ["/data"] }, "container.volumes[0] is not valid; use an object"],
  [
    { volumes: [{ mountPath: "/a/../b", hostPath: "/x" }] },
    'container.volumes[0].mountPath "/a/../b" is not valid; use an absolute path below "/", with no ":", "." or ".." part',
  ],
  [
    { volumes: ["/x", "/y"].map((hostPath) => ({ mountPath: "/a", hostPath })) },
    'container.volumes repeats a mountPath in ["/a","/a"]; give each its own',
  ],
  [
    { volumes: [1, 2].map((partition) => ({ mountPath: `/${partition}`, disk: { deviceName: "d", partition } })) },
    'container.volumes[0].disk differs from another volume on "d"; give them the same settings',
  ],
  [
    { volumes: mounted({ disk: { deviceName: "cache" } }, { memory: { name: "disk-cache" } }) },
    shareName("disk-cache"),
  ],
  [
    { volumes: mounted({ disk: { deviceName: "a", partition: 1 } }, { disk: { deviceName: "a-part1" } }) },
    shareName("disk-a-part1"),
  ],
  // The hashes of these two paths begin alike.
  [{ volumes: mounted({ hostPath: "/srv/66173" }, { hostPath: "/srv/80339" }) }, shareName("host-c20cccb4")],
  [
    {
      volumes: mounted({ hostPath: "/x" }),
      sidecars: [{ name: "s", image: "a:1", volumes: mounted({ memory: { name: "host-629e2b1d" } }) }],
    },
    shareName("host-629e2b1d", "container.sidecars[0].volumes[0] and container.volumes[0]"),
  ],
  [{ volumes: ["/v", "/v/"].map((mountPath) => ({ mountPath, hostPath: "/x" })) }, `container ${spelt("/v")}`],
  [{ files: { "/f": { content: "" }, "/f/": { content: "" } } }, `container ${spelt("/f")}`],
  [{ files: { "/0/": { content: "" } }, volumes: mounted({ hostPath: "/x" }) }, `container ${spelt("/0")}`],
  [
    {
      sidecars: [
        { name: "s", image: "a:1", files: { "/s": { content: "" } }, volumes: [{ mountPath: "/s/", hostPath: "/x" }] },
      ],
    },
    `container.sidecars[0] ${spelt("/s")}`,
  ],
  [
    { secrets: { A: { secret: "hunter2!" } } },
    'container.secrets["A"].secret is not valid; use the id of a secret in Secret Manager',
  ],
  [{ env: { A: "x" }, secrets: { A: { secret: "a" } } }, 'container has "A" in both env and secrets; remove one'],
  [{ files: { "/f": { mode: "0644" } } }, 'container.files["/f"] needs exactly one of content, contentBase64, secret'],
  [
    { ulimits: { nofile: { soft: 2, hard: 1 } } },
    'container.ulimits["nofile"].soft 2 is above the hard limit; lower it or raise that',
  ],
  [{ sidecars: [{ image: "a:1" }] }, "container.sidecars[0].name is required"],
  [
    { sidecars: [{ name: "app", image: "a:1" }] },
    "container.sidecars[0].name is also the main container's; give each its own",
  ],
  [{ sidecars: [{ name: "s", image: "a:1", tty: 3 }] }, "container.sidecars[0].tty 3 is not valid; use true or false"],
  [
    { beforeDeploy: [task({ args: [] })] },
    "container.beforeDeploy[0] has nothing to run; give it a command, args or an image",
  ],
  [{ beforeDeploy: [task(), task()] }, 'container.beforeDeploy repeats a name in ["t","t"]; give each its own'],
  [
    { beforeDeploy: [task({ name: "app" })] },
    "container.beforeDeploy[0].name is also a container's; give each its own",
  ],
  [
    { sidecars: [{ name: "s", image: "a:1" }], beforeDeploy: [task(), task({ name: "s" })] },
    "container.beforeDeploy[1].name is also a container's; give each its own",
  ],
  [
    { files: { "/0": { content: "" } }, beforeDeploy: [task({ volumes: mounted({ hostPath: "/x" }) })] },
    'container.beforeDeploy[0] has both a file and a volume at "/0"; move one',
  ],
  [
    { files: { "/0/": { content: "" } }, beforeDeploy: [task({ volumes: mounted({ hostPath: "/x" }) })] },
    `container.beforeDeploy[0] ${spelt("/0")}`,
  ],
  [
    {
      volumes: mounted({ disk: { deviceName: "t" } }),
      beforeDeploy: [task({ volumes: mounted({ memory: { name: "disk-t" } }) })],
    },
    shareName("disk-t", "container.beforeDeploy[0].volumes[0] and container.volumes[0]"),
  ],
  [
    { proxy: { port: 80, domains: ["203.0.113.7"] } },
    'container.proxy.domains[0] "203.0.113.7" is not valid; use a host name in lower case',
  ],
  [
    { proxy: { port: 80, domains: ["*.example.com"] } },
    'container.proxy.domains has the wildcard "*.example.com", for which the proxy cannot get a certificate',
  ],
  [
    { proxy: { port: 80, domains: ["a.example", "b.example"], redirectFrom: ["www.a.example", "c.example"] } },
    'container.proxy.redirectFrom has "c.example", and it is not clear where that should lead',
  ],
  [
    { proxy: { port: 80, trustedProxies: ["1:2:3:4:5:6:7::/112", "1:2:3:4:5:6:7:8", "1:2:3:4::5:6:7:8/64"] } },
    'container.proxy.trustedProxies[2] "1:2:3:4::5:6:7:8/64" is not valid; use an IP address or a CIDR range',
  ],
  [
    { proxy: { port: 80, email: "ops@example.com" } },
    "container.proxy.email is for certificates, and there are no domains to get them for; add domains, or remove it",
  ],
  [
    {
      proxy: {
        port: 80,
        domains: ["a.example"],
        acmeCaCertificate: `${CERTIFICATE}-----BEGIN PRIVATE KEY-----\nhunter2`,
      },
    },
    "container.proxy.acmeCaCertificate is not valid; use the PEM text of a certificate, not its path, and with no private key",
  ],
  [
    { proxy: { port: 80 }, ports: [{ hostPort: 443, containerPort: 8443 }] },
    "container.ports[0] takes TCP port 80 or 443, which the proxy listens on; remove it, or use another hostPort",
  ],
];
