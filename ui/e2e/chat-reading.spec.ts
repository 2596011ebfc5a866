import type { Locator } from '@playwright/test'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn, drawPicture } from './chat.ts'
import { checkScreen, expect, laptop, script, test } from './harness/index.ts'

const answer = `## The cache is fixed

The **expiry** was compared in the wrong unit, in \`cache.go\`. See [the notes](https://example.com/notes).

\`\`\`go
func expired(e entry) bool { return time.Since(e.at) > e.ttl } // a line that is much wider than a phone
\`\`\`

| Case | Before | After |
|---|--:|--:|
| Warm read | 41 ms | 2 ms |

- [x] Tests pass
- Nothing else changed`

const todos = (...statuses: string[]) =>
  ['Find the fault', 'Fix it', 'Run the tests'].map((text, at) => ({ text, status: statuses[at] }))

test('a turn reads well while it runs, afterwards and after a reload', async ({ page, perch, model, context }) => {
  const chat = chatOn(page)
  const dir = perch.project('cache', { 'cache.go': 'package cache\n\nconst unit = 1\n', 'notes.md': 'Notes\n' })
  const prompt = script(
    'Fix the cache',
    { think: 'The unit looks wrong.', text: 'I will look first.', todos: todos('done', 'active', 'pending') },
    { edit: 'cache.go', old: 'unit = 1', new: 'unit = 1000' },
    { edit: 'notes.md', old: 'not in the file', new: 'x' },
    { subagent: 'Check the notes', steps: [{ read: 'notes.md' }, { text: 'The notes agree.' }] },
    { run: 'until [ -e ~/go ]; do echo ok case $((n=n+1)); sleep 0.2; done; echo all $((40+2)) passed' },
    { text: answer, gate: 'reading', more: '.' },
  )
  const session = await perch.session({ dir, prompt, mode: 'yolo', title: 'Fix the cache' })
  await perch.open(page, session.path)

  await expect(chat.group('Activity')).toContainText('until [ -e ~/go ]')
  await expect(chat.group('Progress')).toContainText('1 of 3 Fix it')
  await expect(chat.group('Composer')).toContainText('Yolo: everything runs without asking')
  await expect(chat.group('Output so far')).toContainText('ok case 12')
  await checkScreen(page, 'chat-running')
  writeFileSync(join(perch.home, 'go'), '')

  await expect(page.getByRole('cell', { name: '41 ms' })).toBeVisible()
  await expect(chat.group('Output so far')).toBeHidden()
  await model.release('reading')
  await chat.idle()
  await page.reload()

  await expect(page.locator('[data-scope=keyword]').first()).toHaveText('func')
  await expect(chat.conversation).not.toContainText('cached')
  await chat.button(/^\d+:\d\d\s[AP]M · [\d.]+s Tokens and cost$/).click()
  await expect(chat.conversation).toContainText(/[\d.k]+ new, [\d.k]+ cached\s*Cost\s*<?\$\d/)
  await expect(page.getByRole('meter', { name: 'Context used' })).toBeVisible()
  await expect(chat.group('Changed files')).toContainText('1 file changed')
  await chat.group('Changed files').getByRole('button', { name: 'cache.go' }).click()
  await expect(chat.group('Changed files').locator('.line.added')).toContainText('const unit = 1000')
  await chat.group('Changed files').scrollIntoViewIfNeeded()
  await checkScreen(page, 'chat-reply')

  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText())
  await chat.button('Copy code').click()
  await expect.poll(clipboard).toMatch(/^func expired.*phone$/)
  await chat.button('Copy reply').click()
  await expect.poll(clipboard).toContain(answer)

  await expect(page.getByText('The unit looks wrong.', { exact: true })).toBeHidden()
  await chat.button('Thought').click()
  await chat.said('The unit looks wrong.')
  await chat.button(/2\sreads, 2\sedits, 1\ssubagent, 1\scommand/).click()
  await chat.button(/^until/).click()
  await expect(page.getByText('all 42 passed')).toBeVisible()
  await expect(chat.button('Read notes.md')).toHaveCount(1)
  await chat.button(/Check the notes/).click()
  await expect(chat.button('Read notes.md')).toHaveCount(2)
  await checkScreen(page, 'chat-steps')

  await chat.send('/compact')
  await expect(page.getByText('Conversation compacted')).toBeVisible()
})

test('agent output stays text, and pictures go both ways', async ({ page, perch, model }) => {
  const chat = chatOn(page)
  const hostile = [
    '<script>document.title = "ran"</script>',
    'Before <img src=x onerror="document.title = \'ran\'"> after',
    '[press](javascript:document.title=1) ![far](https://example.com/pixel.png)',
    '![The chart](chart.png) ![Secret](../outside.png) and `made.png`',
  ].join('\n\n')
  const png = await drawPicture(page, 480, 200)
  const [made, read] = [await drawPicture(page, 400, 100), await drawPicture(page, 300, 100)]
  const dir = perch.project('pictures', { 'chart.png': png, 'made.png': made, 'read.png': read, '../outside.png': png })
  const foreign: string[] = []
  page.on('request', (request) => void (request.url().includes(perch.url) || foreign.push(request.url())))
  const session = await perch.session({ dir, prompt: script('Show me', { read: 'read.png' }, { text: hostile }) })
  await perch.open(page, session.path)

  await chat.said('<script>document.title = "ran"</script>')
  for (const name of ['The chart', 'made.png', 'read.png']) await expect(chat.button(`Enlarge ${name}`)).toBeVisible()
  await expect(chat.replies).toContainText(/Secret: \w/)
  await expect(chat.replies.getByRole('link')).toHaveText(['Image: far', 'made.png'])
  await expect(chat.replies.locator('script, img:not([src^="blob:"])')).toHaveCount(0)
  expect(foreign).toEqual([])

  await chat.button('Enlarge The chart').click()
  await checkScreen(page, 'chat-lightbox')
  const [saved] = await Promise.all([page.waitForEvent('download'), chat.button('Save picture').click()])
  expect(saved.suggestedFilename()).toBe('chart.png')
  await page.goBack()
  await expect(page.getByRole('dialog')).toBeHidden()

  // A camera held upright stores its picture on its side, with a note (EXIF orientation 6) to turn it.
  const jpeg = await drawPicture(page, 4000, 3000, 'image/jpeg')
  const exif = Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex')
  await page.locator('input[type=file]').setInputFiles([
    {
      name: 'photo.jpeg',
      mimeType: 'image/jpeg',
      buffer: Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]),
    },
    { name: 'sales 2025.csv', mimeType: 'text/csv', buffer: Buffer.from('a,b\n') },
  ])
  await chat.message.evaluate((field) => {
    const carrying = (name: string) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([name], name))
      return transfer
    }
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData: carrying('pasted.txt'), bubbles: true }))
    field.dispatchEvent(new DragEvent('drop', { dataTransfer: carrying('dropped.txt'), bubbles: true }))
  })
  const attached = page.getByRole('list', { name: 'Attachments' }).getByRole('listitem')
  await expect(attached).toHaveText(['', /sales/, /pasted/, /dropped/])
  const leavesUnwarned = () => page.evaluate(() => dispatchEvent(new Event('beforeunload', { cancelable: true })))
  await expect.poll(leavesUnwarned).toBe(true)
  await page.reload()
  await expect(attached).toHaveCount(4)
  await checkScreen(page, 'chat-pictures')
  await chat.button('Send').click()

  const photo = chat.conversation.getByRole('img', { name: 'photo.jpg', exact: true })
  await expect(photo).toHaveJSProperty('naturalWidth', 1176)
  await expect(photo).toHaveJSProperty('naturalHeight', 1568)
  await expect.poll(() => model.requests('sales 2025.csv')).toContainEqual(expect.objectContaining({ images: 1 }))
})

test('a picture shows once, stays as it was, and loads after a reconnect', async ({ page, perch, wireTo }) => {
  const chat = chatOn(page)
  const wire = await wireTo(perch)
  const dir = perch.project('charts', { 'chart.png': await drawPicture(page, 480, 200) })
  const pictures = chat.conversation.locator('img')
  const widths = () => pictures.evaluateAll((all) => all.map((image) => (image as HTMLImageElement).naturalWidth))
  const prompt = script('Draw it', { read: 'chart.png' }, { text: 'See `chart.png`, or `./chart.png`. ![Next](b.png)' })
  const { id, path } = await perch.session({ dir, prompt })
  await perch.until(id, ({ turn }) => turn?.outcome)

  for (const name of ['chart.png', 'b.png']) writeFileSync(join(dir, name), await drawPicture(page, 300, 100))
  await perch.prompt(id, script('Again', { text: 'Now it is ![The chart](chart.png)' }))
  await perch.open(page, path, wire.url)
  await chat.said('Now it is')
  await expect.poll(widths).toEqual([480, 300])
  await chat.said('Next: There was no such picture')

  await chat.button('Back').click()
  await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache')
  wire.cut()
  await page.getByRole('link', { name: /Draw it/ }).click()
  await expect(chat.button('Load The chart')).toContainText('It loads when the connection is back.')
  await checkScreen(page, 'chat-pictures-offline')
  wire.mend()
  await expect.poll(widths).toEqual([480, 300])
})

const comparison = `Three stores would do:

| Store | Reads | Survives a restart | What it costs us | Verdict |
|---|--:|---|---|---|
| In memory | 2 ms | No | Every deploy starts cold, so the first minute of traffic goes to the database. | Too risky |
| Redis | 4 ms | Yes | One more service to run, patch and watch, and a network hop on each read. | Later |
| SQLite | 3 ms | Yes | A file on each host, which has to be pruned by a nightly job of ours. | Take it |

\`\`\`go
func (c *Cache) Get(ctx context.Context, key string, load func(context.Context) ([]byte, error)) ([]byte, error) {
	return c.group.Do(key, func() ([]byte, error) { return c.readThrough(ctx, key, load) })
}
\`\`\`

| Fits | Yes |
|---|---|
| A | B |`

test('wide tables and code show an edge, and open full screen', async ({ page, perch }) => {
  const chat = chatOn(page)
  const { path } = await perch.session({ prompt: script('Compare the stores', { text: comparison }) })
  await perch.open(page, path)
  const table = chat.group('Table').first()
  const shaded = (box: Locator) =>
    box.evaluate(({ parentElement }) =>
      ['::before', '::after'].map((side) => getComputedStyle(parentElement!, side).backgroundImage !== 'none'),
    )

  await chat.said('Fits')
  await chat.idle()
  expect((await page.getByRole('cell', { name: 'Every deploy' }).boundingBox())!.width).toBeGreaterThan(200)
  await expect.poll(() => shaded(table)).toEqual([false, true])
  await expect.poll(() => shaded(chat.group('Code'))).toEqual([false, true])
  expect(await shaded(chat.group('Table').last())).toEqual([false, false])
  await checkScreen(page, 'chat-wide')
  await table.evaluate((box) => (box.scrollLeft = box.scrollWidth))
  await expect.poll(() => shaded(table)).toEqual([true, false])

  await chat.button('Open the table full screen').click()
  const dialog = page.getByRole('dialog')
  expect(await dialog.boundingBox()).toEqual({ x: 0, y: 0, ...page.viewportSize() })
  await expect(dialog.getByText('Take it')).toBeInViewport({ ratio: 1 })
  await checkScreen(page, 'chat-table')
  await chat.button('Show as a grid').click()
  await expect(dialog.getByRole('row')).toHaveCount(4)
  await page.goBack()
  await expect(dialog).toBeHidden()

  await chat.button('Open the code full screen').click()
  const code = dialog.getByRole('group', { name: 'Code' })
  expect(await code.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0)
  await checkScreen(page, 'chat-code')
  await chat.button('Wrap lines').click()
  await expect.poll(() => shaded(code)).toEqual([false, true])
  await chat.button('Close').click()
  await expect(chat.button('Open the code full screen')).toBeFocused()
})

test('Markdown that nests without end is shown as it came', async ({ page, fake }) => {
  const { path } = await fake.session({ prompt: `say ${'>'.repeat(20_000)}deep; say Still here.` })
  await fake.open(page, path)
  await chatOn(page).said('>>>deep')
  await chatOn(page).said('Still here.')
})

test.describe('on a laptop', () => {
  test.use(laptop)

  test('a long session opens at its end, pages in, holds the line being read and jumps to a turn', async ({
    page,
    fake,
  }) => {
    const chat = chatOn(page)
    const { id, path } = await fake.session({ prompt: 'turns 300' })
    await fake.until(id, ({ turn }) => turn?.number === 301 && turn.outcome)
    await fake.prompt(id, 'begin The reply begins; wait first; deltas 400; wait second')
    await fake.open(page, path)
    await chat.said('The reply begins')
    expect(await chat.replies.count()).toBeLessThan(50)

    // The jump and the look happen in one frame, before the older page can arrive.
    const before = await chat.conversation.evaluate((viewport) => {
      viewport.scrollTop = 0
      const line = viewport.querySelectorAll('.markdown')[1]!
      return {
        text: line.textContent.trim(),
        top: line.getBoundingClientRect().top,
        count: viewport.querySelectorAll('.markdown').length,
      }
    })
    await expect.poll(() => chat.replies.count()).toBeGreaterThan(before.count)
    writeFileSync(join(fake.home, 'gate-first'), '')
    await expect(chat.replies.filter({ hasText: /\d{19} \d{19}/ })).toBeAttached()
    expect(Math.abs((await chat.replies.filter({ hasText: before.text }).boundingBox())!.y - before.top)).toBeLessThan(
      2,
    )

    await chat.button('Jump to the latest').click()
    await expect(chat.group('Activity')).toBeInViewport()

    await page.goto(`${fake.url}${path}?seq=500`)
    const target = page.locator('[data-row].target')
    await expect(target).toBeInViewport()
    expect(Number(await target.getAttribute('data-row')) - 500).toBeLessThan(10)
    await expect(chat.group('Activity')).toBeHidden()
    await checkScreen(page, 'chat-laptop')
    await chat.button('Jump to the latest').click()
    await expect(chat.group('Activity')).toBeInViewport()
  })
})
