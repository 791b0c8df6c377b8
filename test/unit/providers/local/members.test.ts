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
  const kill = async () => {
    process.kill(member.component!.pid!, 'SIGKILL');
    await eventually(() => !member.component!.isRunning);
  };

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

  it('is kept when it is due, and from then on its end is a crash', async () => {
    await member.runAhead(spec);
    const { pid } = member.component!;
    await member.run(spec);
    expect(member.component!.pid).to.equal(pid);
    await kill();
    expect(crashes).to.deep.equal(['was killed by SIGKILL before it was ready']);
  });

  it('is not blamed for ending before then, and is started again', async () => {
    await member.runAhead(spec);
    await kill();
    await member.run(spec);
    expect(member.component!.isRunning).to.equal(true);
    expect(crashes).to.deep.equal([]);
  });

  it('is stopped if it is not soon due', async () => {
    await member.runAhead(spec, 1);
    await eventually(() => !existsSync(`/proc/${member.component!.pid}`));
    expect(member.component!.status().state).to.equal('stopped');
    expect(crashes).to.deep.equal([]);
  });
});
