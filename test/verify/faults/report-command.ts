const COMMAND = 'test/cli/tabulate/command.test.ts'
const PLAN_FILE = 'test/cli/tabulate/plan-file.test.ts'

// biome-ignore format: a table
export const FAULTS = [
  ['a report spends twice its ε', 'src/cli/tabulate/command.ts', 'planReport(settings,', 'planReport({ ...settings, epsilon: 2 * settings.epsilon },', COMMAND, 'stream.*stated scale'],
  ["a plan's keys are read off its input", 'src/cli/tabulate/plan-file.ts', 'if (isInput(file))', 'if (false)', PLAN_FILE, 'by its path'],
  ['a table overwrites the input', 'src/cli/tabulate/publish.ts', 'names, kept, streams', 'names, [], streams', COMMAND, 'never overwrites'],
  ['tables that do not nest are refused after the charge', 'src/cli/tabulate/publish.ts', 'if (flags.consistent) check', 'if (false) check', COMMAND, 'before a ledger'],
]
