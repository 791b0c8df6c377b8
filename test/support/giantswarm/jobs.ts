import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import type { Kube } from '../../../src/kube/client.js';
import { type Pod, PODS } from '../../../src/kube/resources.js';
import { Mirror } from '../../../src/kube/watch.js';
import { scratch, writeFile } from '../scratch.js';

const AWS = `#!/bin/sh
if [ "$1" = sts ]; then echo "arn:aws:sts::000000000000:assumed-role/$GRANTED/session"; fi
`;

/** Ends the pods of the kiam check as their own script does, with a stand-in for the `aws` program. */
export class Jobs {
  /** Without kiam, a pod has its node's role. */
  kiamWorks = true;
  private readonly programs = scratch();
  private readonly stopped = new AbortController();
  private readonly ended = new Set<string | undefined>();

  constructor(private readonly kube: Kube) {
    chmodSync(writeFile(this.programs, 'aws', AWS), 0o755);
    const query = { resource: PODS, labelSelector: 'job-name', fieldSelector: 'status.phase=Running' };
    const onChange = (pod?: Pod) => void (pod && this.run(pod).catch(console.error));
    new Mirror(kube, query, { onChange }).run(this.stopped.signal).catch(console.error);
  }

  close() {
    this.stopped.abort();
  }

  private async run(pod: Pod) {
    const role = pod.metadata.annotations?.['iam.amazonaws.com/role'];
    if (!role || this.ended.has(pod.metadata.uid)) return;
    this.ended.add(pod.metadata.uid);
    const { command: [program, ...args] = [], env = [] } = pod.spec!.containers[0]!;
    const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
    const { status, stderr } = spawnSync(program!, args, {
      env: { ...variables, PATH: this.programs, GRANTED: this.kiamWorks ? role : 'node-role' },
      encoding: 'utf8',
    });
    await this.end(pod, status ?? 1, stderr);
  }

  private end(pod: Pod, exitCode: number, message: string) {
    const containerStatuses = pod.status?.containerStatuses?.map((status) => ({
      ...status,
      ready: false,
      state: { terminated: { exitCode, message } },
    }));
    const status = { phase: exitCode ? 'Failed' : 'Succeeded', containerStatuses };
    return this.kube.patch(PODS, pod.metadata, { status }, { subresource: 'status' });
  }
}
