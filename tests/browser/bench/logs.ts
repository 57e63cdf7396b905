// Invented logs of any size, the same on every run.

import { createWriteStream, existsSync, renameSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

/** Gives the lines of the record or records at `index`. */
export type Shape = (index: number) => string[];

const START = Date.UTC(2026, 4, 18, 9);
const RESOURCES = ["pods", "leases", "configmaps", "secrets", "endpointslices", "deployments", "events", "nodes"];
const CLIENTS = ["kubelet", "kube-scheduler", "kube-controller-manager", "helm", "operator", "coredns"];

function random(index: number, salt: number): number {
  let bits = Math.imul(index + salt * 7919, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return ((bits ^ (bits >>> 13)) >>> 0) / 2 ** 32;
}

const pick = (names: string[], index: number, salt: number): string =>
  names[Math.floor(random(index, salt) * names.length)] ?? "";
const iso = (ms: number): string => new Date(START + ms).toISOString();
const clock = (ms: number): string => iso(ms).slice(11, 23);
const hex = (index: number, salt: number): string =>
  Math.floor(random(index, salt) * 2 ** 32)
    .toString(16)
    .padStart(8, "0");
const auditId = (index: number): string => `${hex(index, 4)}-0000-4000-8000-0000${hex(index, 5)}`;
const agent = (index: number): string => `${pick(CLIENTS, index, 2)}/v1.28.13 (linux/amd64) kubernetes/024ab2a`;

function klog(ms: number, caller: string, message: string, level = "I"): string {
  return `${level}${iso(ms).slice(5, 10).replace("-", "")} ${clock(ms)}123       1 ${caller}] ${message}`;
}

const boot = (ms: number): string[] => [
  klog(ms, "server.go:148", "Version: v1.28.13"),
  klog(ms + 300, "plugins.go:158", "Loaded 12 mutating admission controller(s) successfully"),
  klog(ms + 900, "secure_serving.go:213", "Serving securely on [::]:6443"),
];

function trace(index: number, end: number, userAgent: string): string[] {
  const [ms, resource] = [Math.floor(500 * 12 ** (random(index, 1) ** 2)), pick(RESOURCES, index, 3)];
  const [tag, id, start] = [`Trace[${Math.floor(random(index, 6) * 2 ** 31)}]:`, auditId(index), end - ms];
  const [handler, verb] = pick(["Update PUT", "Patch PATCH", "Create POST"], index, 7).split(" ");
  const day = new Date(START + start).toUTCString().slice(5, 16).replaceAll(" ", "-");
  const fields =
    `accept:application/vnd.kubernetes.protobuf,application/json,audit-id:${id},client:10.0.${index % 7}.${index % 200},protocol:HTTP/2.0,` +
    `resource:${resource},scope:resource,url:/api/v1/namespaces/team-${index % 40}/${resource}/object-${index % 5000},user-agent:${userAgent},verb:${verb}`;
  return [
    klog(end, "trace.go:236", `${tag} "${handler}" ${fields} (${day} ${clock(start)}) (total time: ${ms}ms):`),
    `${tag} ["GuaranteedUpdate etcd3" audit-id:${id},key:/${resource}/team-${index % 40}/object-${index % 5000},type:*core.Object,resource:${resource} ${ms}ms (${clock(start)})`,
    `${tag}  ---"Txn call completed" ${ms - 20}ms (${clock(end - 1)})]`,
    `${tag} ---"Object stored in database" ${ms - 2}ms (${clock(end)})`,
    `${tag} [${ms}.123456ms] [${ms}.123456ms] END`,
  ];
}

function chatter(index: number, ms: number): string {
  return index % 10 === 0
    ? klog(
        ms,
        "watcher.go:245",
        `watch chan error: etcdserver: mvcc: required revision has been compacted, at revision ${index}`,
        "W",
      )
    : klog(ms, "handler.go:275", `Adding GroupVersion metrics.k8s.io v1beta1 to ResourceManager`);
}

/** About 1,000 traces per MB, with other lines between them. */
export const traces: Shape = (index) => {
  const ms = 10_000 + index * 600;
  return [
    ...(index === 0 ? boot(0) : []),
    ...trace(index, ms, agent(index)),
    ...(index % 5 === 0 ? [] : [chatter(index, ms + 5)]),
  ];
};

export const cri: Shape = (index) =>
  traces(index).map((line) => `${iso(10_000 + index * 600).slice(0, -1)}456789Z stderr F ${line}`);

export const verbose: Shape = (index) => {
  const [ms, resource] = [10_000 + index * 5, pick(RESOURCES, index, 3)];
  const message =
    `"HTTP" verb="GET" URI="/api/v1/namespaces/team-${index % 40}/${resource}/object-${index % 5000}?timeout=10s" latency="${(0.3 * 300 ** (random(index, 1) ** 2)).toFixed(6)}ms" ` +
    `userAgent="${agent(index)}" audit-ID="${auditId(index)}" srcIP="10.0.0.${index % 200}:50412" apf_pl="workload-low" apf_fs="service-accounts" ` +
    `apf_iseats=1 apf_fseats=0 apf_additionalLatency="0s" apf_execution_time="1.338806ms" resp=200`;
  return [...(index === 0 ? boot(0) : []), klog(ms, "httplog.go:132", message)];
};

const service = (index: number, ms: number): string =>
  klog(ms, "alloc.go:330", `"allocated clusterIPs" service="team/app${index}-api" clusterIPs={"IPv4":"10.96.0.9"}`);

export const services: Shape = (index) => [...(index === 0 ? boot(0) : []), service(index, 10_000 + index * 4000)];
/** A component that stalls: its Service, and slow requests that end together. */
export const stalledServices: Shape = (index) => [
  ...(index === 0 ? boot(0) : []),
  service(index, 10_000 + index * 40_000),
  ...[0, 1, 2].flatMap((request) => trace(index * 3 + request, 18_000 + index * 40_000 + request, agent(request))),
];
export const restarts: Shape = (index) => boot(index * 5000);
export const agents: Shape = (index) => trace(index, 10_000 + index * 600, `client-${index}/v1`);
export const spaces: Shape = () => [" ".repeat(1 << 20)];

export interface Plan {
  shape: Shape;
  megabytes?: number;
  records?: number;
  lineBreak?: string;
}

/** Writes the log unless it is there already. A name that ends in `.gz` is compressed. */
export async function generate(
  path: string,
  { shape, megabytes = Infinity, records = Infinity, lineBreak = "\n" }: Plan,
): Promise<string> {
  function* chunks(): Generator<string> {
    let [bytes, chunk] = [0, ""];
    for (let index = 0; index < records && bytes + chunk.length < megabytes * 1e6; index++) {
      chunk += shape(index).join(lineBreak) + lineBreak;
      if (chunk.length > 1 << 20) {
        yield chunk;
        [bytes, chunk] = [bytes + chunk.length, ""];
      }
    }
    yield chunk;
  }
  if (!existsSync(path)) {
    const [source, file] = [Readable.from(chunks()), createWriteStream(`${path}.part`)];
    await (path.endsWith(".gz") ? pipeline(source, createGzip(), file) : pipeline(source, file));
    renameSync(`${path}.part`, path);
  }
  return path;
}
