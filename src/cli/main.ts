#!/usr/bin/env node
import { run } from './run.js'

// A failed write is dealt with where it is made. Without a listener it would also end the process with a stack trace.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

// Past a limit on file size, the write must fail with a message. With no listener, the signal would end the process.
process.on('SIGXFSZ', () => {})

process.exitCode = await run(process.argv.slice(2), process)
