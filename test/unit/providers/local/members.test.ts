import { existsSync, mkdirSync } from 'node:fs';
import { expect } from 'chai';
import { ClusterFolder } from '../../../../src/providers/local/folder.js';
import { Member } from '../../../../src/providers/local/supervisor/members.js';
import { createPki } from '../../../../src/providers/local/supervisor/pki.js';
import { reservePort } from '../../../../src/providers/local/supervisor/ports.js';
import { eventually } from '../../../support/cli.js';
import { writeProgram } from '../../../support/mirror.js';
import { scratch } from '../../../support/scratch.js';

describe('a controller that is started before it is due', () => {
  const [folder, name] = [new ClusterFolder(scratch()), 'kube-controller-manager'];
  const spec = { release: 'v1.99.0', programs: scratch(), flags: [] };
  let member: Member, crashes: string[];

  before(async () => {
    for (const part of ['pki', 'logs']) mkdirSync(folder.file(part));
    await createPki(folder);
    writeProgram(spec.programs, name, '#!/bin/sh\n[ "$1" = --help ] || exec sleep 600\n');
  });
  beforeEach(async () => {
    crashes = [];
    const place = { program: name, port: await reservePort(), flags: {} };
    member = new Member(folder, name, { ...place, onCrash: ({ detail }) => crashes.push(detail) });
  });
  afterEach(() => member.component?.stop('SIGKILL'));

  it('is kept when it is due', async () => {
    await member.runAhead(spec, 1);
    const { pid } = member.component!;
    await member.run(spec);
    // Timers fire in order, so by now the head start would have run out.
    await new Promise((resolve) => setTimeout(resolve, 1));
    expect(member.component).to.include({ pid, isRunning: true });
  });

  it('has crashed if it ends before then', async () => {
    await member.runAhead(spec);
    process.kill(member.component!.pid!, 'SIGKILL');
    await member.component!.started;
    expect(crashes).to.deep.equal(['was killed by SIGKILL before it was ready']);
  });

  it('is stopped without blame if it is not soon due, and is then started again', async () => {
    await member.runAhead(spec, 1);
    await eventually(() => !existsSync(`/proc/${member.component!.pid}`));
    await member.run(spec);
    expect(member.component!.isRunning).to.equal(true);
    expect(crashes).to.deep.equal([]);
  });
});
