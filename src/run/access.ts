import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Step } from '../executor/step.js';
import type { Kube } from '../kube/client.js';
import type { Provider } from '../providers/provider.js';

/** A run's ways into the cluster under test, made when first needed and shared by its steps. */
export class ClusterAccess {
  client?: Kube;
  private folder?: string;

  constructor(private readonly provider: Provider) {}

  async kube(step: Step): Promise<Kube> {
    this.client ??= await this.provider.connect(step);
    return this.client.within(step.signal);
  }

  // Not in the run's folder, which gets uploaded and shared.
  async kubeconfig(step: Step): Promise<string> {
    const text = await this.provider.kubeconfig(step);
    const path = join((this.folder ??= mkdtempSync(join(tmpdir(), 'kubecnfm-'))), 'kubeconfig');
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  }

  close(): void {
    this.client?.close();
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }
}
