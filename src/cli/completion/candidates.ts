import type { Command, Option } from 'commander';
import { SETTINGS } from '../../settings/table.js';
import { FILES } from './scripts.js';

/** What may come after these words. It reads only the package's own files, and runs none of the user's. */
export async function candidatesAfter(program: Command, [name, ...words]: readonly string[]): Promise<string[]> {
  const help = program.createHelp();
  const flagsOf = (command: Command): string[] => help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (name === undefined || (name === 'help' && words.length === 0)) {
    return [...help.visibleCommands(program).map((command) => command.name()), ...flagsOf(program)];
  }
  const command = program.commands.find((candidate) => candidate.name() === name);
  if (!command) return [];
  const operands: string[] = [];
  let pending: Option | undefined;
  for (const word of words) {
    if (pending) pending = undefined;
    else if (!word.startsWith('-')) operands.push(word);
    else pending = command.options.find(({ long, short, required }) => required && [long, short].includes(word));
  }
  return pending ? valuesOf(pending) : [...(await operandsOf(command, operands)), ...flagsOf(command)];
}

async function valuesOf({ long, flags, argChoices }: Option): Promise<string[]> {
  if (long === '--provider') return new (await import('../../providers/registry.js')).Providers().names();
  const setting = Object.values(SETTINGS).find(({ flag }) => `--${flag}` === long);
  const choices = argChoices ?? (setting?.parse as { choices?: string[] } | undefined)?.choices;
  return choices ?? (setting?.path || /FILE|DIR|PATH|REPORT/.test(flags) ? [FILES] : []);
}

async function operandsOf(command: Command, given: readonly string[]): Promise<string[]> {
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[given.length] ?? (last?.variadic ? last : undefined);
  if (!argument) return [];
  if (command.name() === 'plan') return [...(await import('../../plan/load.js')).builtInPlanNames(), FILES];
  if (command.name() === 'action') {
    const { Actions } = await import('../../plan/actions.js');
    const names = new Actions().names().map((action) => action.split(' '));
    const open = names.filter((action) => given.every((word, index) => action[index] === word));
    return [...new Set(open.flatMap((action) => action[given.length] ?? []))];
  }
  return argument.argChoices ?? (/file|folder/.test(argument.name()) ? [FILES] : []);
}
