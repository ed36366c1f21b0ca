// One Vitest that stays up and runs the tests that mutants.ts asks for, so that only a changed file is compiled again.
import { resolve } from 'node:path'
import { createVitest } from 'vitest/node'

// A new worker for each run, so that no fault outlives its turn.
const starting = createVitest('test', { watch: false, bail: 1, maxWorkers: 1, isolate: true, reporters: [{}] })

async function firstFailure({ file, pattern, changed }) {
  const vitest = await starting
  for (const path of changed) vitest.invalidateFile(resolve(path))
  vitest.setGlobalTestNamePattern(new RegExp(pattern))
  const specification = vitest.getRootProject().createSpecification(resolve(file))
  const { testModules } = await vitest.runTestSpecifications([specification])
  const tests = [...testModules.find(({ moduleId }) => moduleId === specification.moduleId).children.allTests()]
  const ran = tests.filter((test) => ['passed', 'failed'].includes(test.result().state))
  if (ran.length === 0) throw new Error(`No test ran in ${file} for ${pattern}.`)
  return ran.find((test) => test.result().state === 'failed')?.fullName.replaceAll(' > ', ' ')
}

process.on('message', (request) =>
  firstFailure(request).then(
    (failure) => process.send({ failure }),
    (error) => process.send({ error: error.message }),
  ),
)
process.on('disconnect', () => process.exit())
