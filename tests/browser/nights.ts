// Invents a history: the sample bring-up on many nights, with each long wait stretched or shrunk a little.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./server.ts";

const SAMPLE: string = readFileSync(join(root, "tests/fixtures/samples/openstack-full.log"), "utf8");
const CLOCK = /(\d\d):(\d\d):(\d\d)(?=\.\d)/g;
/** The first record after barbican's install. */
const END_OF_BARBICAN: number = 16 * 3600 + 9 * 60 + 7;
const DAY_MS = 86_400_000;

/** From `slowFrom` on, Kubernetes is newer and barbican takes 150 s longer. */
export function nightlyLog(night: number, slowFrom: number): string {
  let [latest, shift] = [0, 0];
  const log = SAMPLE.replace(CLOCK, (_, hours, minutes, seconds) => {
    const time = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    const noise = (Math.sin(night * 78.233 + time * 12.9898) * 43758.5453) % 1;
    if (latest > 0 && time - latest > 10) shift += Math.round((time - latest) * 0.2 * noise);
    if (night >= slowFrom && latest < END_OF_BARBICAN && time >= END_OF_BARBICAN) shift += 150;
    latest = Math.max(latest, time);
    return new Date((time + shift) * 1000).toISOString().slice(11, 19);
  });
  return night >= slowFrom ? log.replaceAll("v1.28.13", "v1.29.2") : log;
}

/** Writes `night-1.json` and so on, a day apart from 1 March 2026. */
export function writeDigests(program: string, folder: string, nights: number, slowFrom: number): void {
  mkdirSync(folder, { recursive: true });
  for (let night = 1; night <= nights; night++) {
    const input = nightlyLog(night, slowFrom);
    const digest = JSON.parse(
      execFileSync(program, ["report", "--format", "digest", "-"], { input, encoding: "utf8" }),
    );
    digest.started_at = new Date(Date.UTC(2026, 1, 28) + night * DAY_MS).toISOString();
    writeFileSync(join(folder, `night-${night}.json`), JSON.stringify(digest));
  }
}
