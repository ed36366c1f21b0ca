const BALANCE = 'src/budget/balance.ts'
const JOURNAL = 'src/budget/journal.ts'
const ACCOUNT = 'src/budget/account.ts'
const STEPS = 'src/cli/publish/steps.ts'
const STAGING = 'src/cli/publish/staging.ts'
const LEFTOVERS = 'src/cli/publish/leftovers.ts'
const BUDGET_TEST = 'test/budget/privacy-budget.test.ts'
const SERIES_TEST = 'test/budget/composition.test.ts'
const ACCOUNT_TEST = 'test/budget/account.test.ts'
const FILE_TEST = 'test/budget/ledger/file-ledger.test.ts'
const MEMORY_TEST = 'test/server/memory.test.ts'
const LEDGER_TEST = 'test/cli/ledger/ledger.test.ts'
const PUBLISH_TEST = 'test/cli/publish/publish.test.ts'
const EVERY_STEP_TEST = 'test/cli/publish/every-step.test.ts'

// biome-ignore format: a table
export const FAULTS = [
  ['a budget that adds nothing up', BALANCE, 'this.#epsilonUnits += cost.epsilon', '', BUDGET_TEST, 'honest split'],
  ['a budget that charges no δ', BALANCE, 'this.#deltaUnits += cost.delta', '', ACCOUNT_TEST, 'its own limit'],
  ['a charge that is not written to its ledger', 'src/budget/privacy-budget.ts', 'record?.({ ...cost })', '', FILE_TEST, 'after close'],
  ['two slacks that one widening does not repay', 'src/budget/units.ts', '(1 + 2 ** -32)', '(1 + 2 ** -30)', ACCOUNT_TEST, 'both slacks'],
  ['a budget given before its charge is stored', ACCOUNT, '      await stored\n', '', ACCOUNT_TEST, 'not yet committed'],
  ['a budget given to the loser of a race', JOURNAL, 'if (await journal.append(state))', 'if ([await journal.append(state)])', ACCOUNT_TEST, 'of rivals'],
  ['a reserved budget as large as its account', ACCOUNT, 'reservedBudget(charge)', 'reservedBudget(limits)', ACCOUNT_TEST, 'ordinary budget'],
  ['mustExist that starts an account', ACCOUNT, ' && !mustExist', '', ACCOUNT_TEST, 'mustExist starts'],
  ['a charge that is not synced', 'src/budget/ledger/ledger-file.ts', 'fs.fdatasyncSync(this.#appender)', '', FILE_TEST, 'synced before'],
  ['a series with one release too many', BALANCE, 'this.#charges >= releases', 'this.#charges > releases', SERIES_TEST, 'takes one release'],
  ['a release of a series that is above each', BALANCE, 'epsilon <= each.epsilon', 'epsilon <= this.limits.epsilon', SERIES_TEST, 'takes one release'],
  ['a series that spends its δ twice', 'src/budget/limits.ts', 'divideDown(delta, 2)', 'delta', SERIES_TEST, 'brute force'],
  ['a bound on composition that discounts too little', 'src/budget/composition.ts', '(r.lower * r.lower) >> places', 'r.lower', SERIES_TEST, 'brute force'],

  ["a server's charge that is not stored", 'src/server/desk.ts', 'this.record?.(toEntry(charge))', '', FILE_TEST, 'same loads'],
  ['an answer that is stored without its charge', 'src/server/desk.ts', '...toEntry(charge), ', '', MEMORY_TEST, 'after a restart'],

  ['a mistyped ledger that starts a fresh budget', 'src/cli/ledger/ledger.ts', 'newLedger ? readLimits', 'epsilon ? readLimits', LEDGER_TEST, 'is needed to start'],
  ['a password in a message', 'src/cli/run.ts', 'withoutUrls(messageOf(error), args)', 'messageOf(error)', 'test/cli/ledger/url.test.ts', 'holds the password'],
  ['a release published before its charge', STEPS, 'staging.keptBecause = inDoubt(id)', 'await deliver(staging, destination)', EVERY_STEP_TEST, 'one step fails, for a stream'],
  ['a paid release that is removed when it cannot be published', STEPS, 'if (staging.keptBecause === undefined) staging.remove()', 'staging.remove()', EVERY_STEP_TEST, 'one step fails, for a stream'],
  ['staged files that others can read', STAGING, '0o700', '0o755', EVERY_STEP_TEST, 'one step fails, for a stream'],
  ['a draw that is tried for free until it fits', STEPS, '!isOutOfRoom || !data.rowsDependOnNoise', 'true', PUBLISH_TEST, 'out of memory'],
  ['a retry that publishes other files', STAGING, "hash.digest('hex') !== manifest.files[at].sha256", 'false', PUBLISH_TEST, 'has been changed'],
  ['a paid release that the next run sweeps away', LEFTOVERS, 'sealed.filter((staging) => !charges.has(staging.token))', 'sealed', PUBLISH_TEST, 'outlasts later runs'],
  ["a paid release that another ledger's run sweeps away", LEFTOVERS, ' && manifest.ledger === sha256Of(charged.ledger.identity)', '', PUBLISH_TEST, 'outlasts later runs'],
]
