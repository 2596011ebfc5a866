import type { Page } from '@playwright/test'
import { execSync } from 'node:child_process'
import { checkScreen, expect, ok, script, test, type Perch } from './harness/index.ts'

/** What the flow does with an element. */
interface Found {
  shown(): Promise<unknown>
  gone(): Promise<unknown>
  click(): Promise<unknown>
  type(text: string): Promise<unknown>
  evaluate<T>(run: (element: HTMLElement) => T): Promise<T>
}

interface Browser {
  goto(url: string): Promise<unknown>
  reload(): Promise<unknown>
  /** The last element that is drawn, by a selector and a pattern in its text. */
  find(selector: string, text?: RegExp): Found
  check?(screen: string): Promise<unknown>
}

function chromium(page: Page): Browser {
  return {
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    check: (screen) => checkScreen(page, screen),
    find(selector, hasText) {
      const found = page.locator(selector).filter({ hasText, visible: true }).last()
      return {
        shown: () => expect(found).toBeVisible(),
        gone: () => expect(found).toBeHidden(),
        click: () => found.tap(),
        type: (text) => found.fill(text),
        evaluate: (run) => found.evaluate(run),
      }
    },
  }
}

const names = Array.from({ length: 15 }, (_, n) => `tax${n + 10}.go`)
const filler = Array.from({ length: 86 }, (_, n) => `// Rule ${n + 1}\n`).join('')
const source = `package shop\n\n${filler}\nconst rate = 19\n`
const CHECK = 'sh test.sh'

async function review(browser: Browser, perch: Perch, agent?: string) {
  const { find } = browser
  const tap = (text: RegExp) => find('button', text).click()
  const said = (text: RegExp) => find('.markdown', text).shown()
  const checkSays = (text: RegExp) => find('[aria-label=Check] strong', text).shown()
  const files = { ...Object.fromEntries(names.map((name) => [name, source])), 'test.sh': "! grep 'rate = 19' *.go\n" }
  const dir = perch.project(undefined, files)
  execSync('git init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First', {
    cwd: dir,
  })
  const { id, path } = await perch.session({ dir, agent, mode: 'yolo', title: 'Raise the tax' })
  const params = { path: { id } }

  await test.step('open a cited file at its line', async () => {
    const steps = [{ run: "perl -pi -e 's/= 19/= 20/' *.go" }, { text: 'Raised, as in `tax12.go:90`.' }]
    await perch.prompt(id, script('Raise the tax', ...steps))
    await perch.until(id, ({ turn }) => turn?.outcome, 180_000) // OpenCode takes long to start on a busy machine.
    await browser.goto(await perch.signInURL(path))
    await find('.markdown a', /tax12\.go:90/).click()
    const onScreen = () =>
      find('.cm-line.marked', /const rate = 20/).evaluate((line) => {
        const { left, top, height } = line.getBoundingClientRect()
        return line.contains((line.getRootNode() as ShadowRoot).elementFromPoint(left + 20, top + height / 2))
      })
    await expect.poll(onScreen).toBe(true)
  })

  await test.step('read 15 files, and leave three comments', async () => {
    await find('nav button', /^Changes$/).click()
    const remarks = { 'tax10.go': 'Books pay 7', 'tax17.go': 'Food pays 5', 'tax24.go': 'Is this right?' }
    for (const [name, text] of Object.entries(remarks)) {
      await tap(/15 files/)
      await find('dialog button', new RegExp(name)).click()
      await find(`[data-path="${name}"] [data-line="new:90"]`, /const rate = 20/).click()
      await find('textarea[aria-label=Comment]').type(text)
      if (name === 'tax17.go') await browser.check?.('comment-new')
      await tap(/Add comment/)
      await find(`[aria-label="Comment on ${name}:90"]`, /Draft/).shown()
      await find('textarea[aria-label=Comment]').gone()
    }
    await browser.reload()
    await find('button', /Send 3 comments/).shown()
  })

  await test.step('send them once, and see which were addressed', async () => {
    await tap(/Comments/)
    const edits = [
      { edit: 'tax10.go', old: 'const rate = 20', new: 'const rate = 7' },
      { edit: 'tax17.go', old: 'const rate = 20', new: 'const rate = 5' },
      { edit: 'tax24.go', old: 'package shop', new: '// Checked.\npackage shop' },
    ]
    await find('dialog textarea').type(script('Thanks', ...edits, { text: 'Addressed.' }))
    await find('dialog button', /Send 3 comments/).click()
    await perch.until(id, ({ turn }) => turn?.number === 2 && turn.outcome)
    await find('[aria-label="Comment on tax10.go:90"]', /Sent · lines changed/).shown()
    await find('button', /Send \d comment/).gone()
    await browser.check?.('comment-sent')
    await tap(/Lines changed at 2 of 3 comments/)
    await find('dialog [aria-label="Comment on tax17.go:90"]', /rate = 20[^]*rate = 5[^]*lines changed/).shown()
    await find('dialog [aria-label="Comment on tax24.go:91"]', /but not these lines/).shown()
    await browser.check?.('comments')
    await find('dialog [aria-label=Close]').click()

    const { events } = await ok(perch.api.GET('/api/v1/sessions/{id}/events', { params }))
    const prompts = events.flatMap((event) => (event.kind === 'prompt_queued' ? [event.data.prompt.text] : []))
    expect(prompts).toHaveLength(2)
    expect(prompts[1]).toContain('2. tax17.go:90\n```\nconst rate = 20\n```\nFood pays 5')
  })

  await test.step('run the tests, and see the result turn stale after the next edit', async () => {
    await tap(/Set a check/)
    await find('dialog input').type(CHECK)
    await tap(/^\s*Save\s*$/)
    await checkSays(/^Not run yet$/)
    await find('[aria-label="Run the check"]').click()
    await checkSays(/^Passed on exactly this$/)
    await browser.check?.('check-passed')
    await perch.prompt(
      id,
      script('Once more', { edit: 'tax11.go', old: 'const rate = 20', new: 'const rate = 21' }, { text: 'Edited.' }),
    )
    await checkSays(/^1 file changed since$/)
    await tap(/1 file changed since/)
    await find('dialog a', /^tax11\.go$/).shown()
    await browser.check?.('check-stale')
    await find('dialog [aria-label=Close]').click()
    await find('dialog').gone()
    await find('nav button', /^Chat$/).click()
    await said(/^Edited/)
    await find(`[aria-label="Command: ${CHECK}"]`, /Exit 0/).shown()
  })
}

test('in Chromium: open a cited line, review a change, and run the check', ({ page, perch }) =>
  review(chromium(page), perch))

test('in WebKit: open a cited line, review a change, and run the check', ({ webkit, perch }) => review(webkit, perch))

test('the same with Codex, in Chromium', async ({ page, startPerch, model }) =>
  review({ ...chromium(page), check: undefined }, await startPerch({ env: await model.allAgents() }), 'codex'))

test('the same with OpenCode, in WebKit', async ({ webkit, startPerch, model }) => {
  test.slow()
  await review(webkit, await startPerch({ env: await model.allAgents() }), 'opencode')
})
