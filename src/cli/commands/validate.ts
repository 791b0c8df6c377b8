import type { Command } from 'commander';
import { InputError } from '../../errors.js';
import { EXIT } from '../exit.js';
import { sourcesOf, withSettings } from '../options.js';
import { printMessage } from '../output.js';

export function validateCommand(program: Command): void {
  const command = program
    .command('validate')
    .description('Check plans without reaching a cluster')
    .argument('<file...>');
  withSettings(command).action(async (files: string[]) => {
    const [{ loadPlan }, { validatePlan }] = await Promise.all([
      import('../../plan/load.js'),
      import('../../run/validate.js'),
    ]);
    let status: number = EXIT.passed;
    for (const file of files) {
      try {
        const unchecked = await validatePlan(loadPlan(file), sourcesOf(command));
        printMessage(`${file}: valid${unchecked.length ? ` (${unchecked.join('; ')})` : ''}`);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        printMessage(error.message);
        status = EXIT.badInput;
      }
    }
    process.exitCode = status;
  });
}
