import { type ReadOptions, readInto } from 'laplace-dp/files'

const CHUNK_BYTES = 2 ** 20

/** A file without its footer, and how to read it. Every pass over its rows starts here. */
export class Source {
  constructor(
    private readonly body: Blob,
    private readonly options: ReadOptions,
    private readonly onProgress: (part: number) => void,
  ) {}

  /** Gives the reader's warnings. */
  async into(target: Parameters<typeof readInto>[0]): Promise<string[]> {
    return (await readInto(target, this.chunks(), this.options)).warnings
  }

  private async *chunks(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < this.body.size; at += CHUNK_BYTES) {
      this.onProgress(at / this.body.size)
      yield new Uint8Array(await this.body.slice(at, at + CHUNK_BYTES).arrayBuffer())
    }
  }
}
