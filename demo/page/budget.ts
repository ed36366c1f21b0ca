// The budget of one file, kept in this browser under the file's name.
import { type AccountStatus, type BudgetAccount, type BudgetStore, budgetAccount, indexedDbStore } from 'laplace-dp'
import { memoryStore } from 'laplace-dp/testing'

export const LIMITS = { epsilon: 5, delta: 1e-5 } as const

/** An account's name has a limit on its length. */
const LONGEST_NAME = 80

const lasting = indexedDbStore('laplace-dp-playground')
const passing = memoryStore()

export interface Spent extends AccountStatus {
  /** The ε that earlier budgets of this file spent. */
  readonly earlier: number
}

/** Nothing is ever refunded, so to start again is to open the next of a file's numbered accounts. */
export class FileBudget {
  private readonly accounts: BudgetAccount[] = []

  private constructor(
    private readonly store: BudgetStore,
    private readonly fileName: string,
  ) {}

  /** Where the browser denies storage, the budget lasts only as long as the page. */
  static async open(fileName: string): Promise<FileBudget> {
    const inStore = async (store: BudgetStore): Promise<FileBudget> => {
      const budget = new FileBudget(store, fileName)
      await budget.renew()
      return budget
    }
    return inStore(lasting).catch(() => inStore(passing))
  }

  get isLasting(): boolean {
    return this.store === lasting
  }

  async renew(): Promise<void> {
    const place = this.accounts.length
    this.accounts[place] = await budgetAccount({ store: this.store, name: this.nameAt(place), ...LIMITS })
  }

  async spend(epsilon: number, delta: number, label: string): Promise<void> {
    await (await this.current()).reserve({ epsilon, delta, label })
  }

  async spent(): Promise<Spent> {
    await this.current()
    const statuses = await Promise.all(this.accounts.map((account) => account.status()))
    const earlier = statuses.slice(0, -1).reduce((sum, { epsilonSpent }) => sum + epsilonSpent, 0)
    return { ...statuses[statuses.length - 1], earlier }
  }

  /** An earlier visit or another tab may have started later accounts. */
  private async current(): Promise<BudgetAccount> {
    while (await this.store.last(this.nameAt(this.accounts.length))) await this.renew()
    return this.accounts[this.accounts.length - 1]
  }

  private nameAt(place: number): string {
    return `${place + 1}/${[...this.fileName].slice(0, LONGEST_NAME).join('')}`
  }
}
