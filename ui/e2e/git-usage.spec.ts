import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, script, test } from './harness/index.ts'

test('a worktree is set up, undone, redone, merged and discarded', async ({ page, perch }) => {
  const chat = chatOn(page)
  const dir = perch.project('shop', { 'cart.go': 'package shop\n', '.gitignore': '.env\n' })
  execSync(
    'git init -qb main; git config user.name T; git config user.email t@example.com; git add .; git commit -qm First',
    { cwd: dir },
  )
  await perch.session({ dir })
  await perch.open(page, '/app/new')
  await chat.button('Work in a new worktree').click()
  await page.getByLabel('Branch', { exact: true }).fill('tax')
  await page.getByLabel('Set-up command').fill('touch .env')
  await checkScreen(page, 'worktree-new')
  await chat.button('Use a worktree').click()
  await page
    .getByRole('textbox')
    .first()
    .fill(script('Add tax', { run: 'echo 20 > tax.txt' }, { text: 'Added.' }))
  await chat.button('Start').click()
  await chat.answer('Allow')
  await expect(chat.group('Changed files')).toContainText('tax.txt')

  await chat.button("Undo this turn's changes").click()
  await expect(page.getByRole('dialog')).toContainText('1 file will change')
  await checkScreen(page, 'undo')
  await chat.button('Undo').click()
  await chat.button('Reverse').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Reverse' }).click()
  await expect(chat.conversation).toContainText('Reversed an undo')
  await checkScreen(page, 'undone')

  await page.goto(`${perch.url}/app/worktrees`)
  await page.getByRole('link', { name: /^tax/ }).click()
  await page.getByRole('link', { name: 'Review 1 changed file' }).click()
  await expect(page.getByRole('article', { name: 'tax.txt' })).toContainText('20')
  await page.goBack()
  await expect(chat.button('Merge')).toBeVisible()
  await checkScreen(page, 'worktree-review')
  await chat.button('Merge').click()
  await expect(page.getByText('no changes that main lacks')).toBeVisible()
  expect(existsSync(join(dir, 'tax.txt'))).toBe(true)
  execSync('git clone -q . "$(git worktree list --porcelain | sed -n \'s/^worktree //p\' | tail -1)/lib"', { cwd: dir })
  await chat.button('Compare again').click()
  await expect(page.getByText('Work inside lib is neither shown nor merged.')).toBeVisible()
  await chat.button('Discard the worktree').click()
  await expect(page.getByRole('dialog')).toContainText('1 submodule: lib')
  await expect(page.getByRole('dialog')).toContainText('1 ignored path: .env')
  await chat.button('Discard').click()
  await expect.poll(() => execSync('git branch', { cwd: dir }).toString()).toBe('* main\n')
})

test('an undo in a plain folder leaves what is unticked, and names what is lost', async ({ page, perch }) => {
  const chat = chatOn(page)
  const dir = perch.project('notes', { 'video.bin': 'x'.repeat(12 << 20) })
  const session = await perch.session({ dir })
  await perch.open(page, `/app/m/local/s/${session.id}`)
  await chat.send(script('Tidy up', { run: 'rm video.bin; echo a > a.txt; echo b > b.txt' }, { text: 'Done.' }))
  await expect(chat.button('Allow')).toBeVisible()
  for (const name of ['chapter.md', 'scrap.md']) writeFileSync(join(dir, name), 'mine\n')
  await chat.answer('Allow')
  await expect(chat.group('Changed files')).toContainText('2 files changed')
  await expect(chat.group('Cannot be undone')).toContainText('video.bin')

  await chat.button("Undo this turn's changes").click()
  const sheet = page.getByRole('dialog')
  await expect(sheet).toContainText('video.bin')
  await expect(sheet.getByLabel('Undo chapter.md')).not.toBeChecked()
  await sheet.getByLabel('Undo b.txt').uncheck()
  await sheet.getByLabel('Undo scrap.md').check()
  await checkScreen(page, 'undo-ticks')
  await chat.button('Undo').click()
  await expect(chat.conversation).toContainText('Undid turn 1, in 2 files')
  await expect(chat.group('Cannot be undone')).toHaveCount(2)
  await checkScreen(page, 'undo-result')
  await expect.poll(() => readdirSync(dir)).toEqual(['b.txt', 'chapter.md'])
})

test('usage is charted, and says what it leaves out', async ({ page, startPerch }) => {
  const perch = await startPerch()
  const folder = join(perch.home, '.claude/projects/shop')
  const line = (ago: number) => ({
    type: 'assistant',
    cwd: '/shop',
    timestamp: new Date(Date.now() - ago * 86_400_000),
    message: {
      id: `m${ago}`,
      model: ago === 3 ? 'new-model' : 'claude-opus-5-5',
      usage: { input_tokens: 1e6 * (1 + (ago % 4)) },
    },
  })
  mkdirSync(folder, { recursive: true })
  writeFileSync(
    join(folder, 'a.jsonl'),
    Array.from({ length: 20 }, (_, ago) => `${JSON.stringify(line(ago))}\n`).join(''),
  )
  writeFileSync(join(perch.data, 'prices.txt'), '# Ours\nnew-model input=two output=3\n')
  await perch.open(page, '/app/usage')

  await expect(page.getByRole('row', { name: 'Total' })).toContainText('$184.00+')
  await expect(page.getByRole('row', { name: 'new-model' })).toContainText('Unpriced')
  await expect(page.getByText('prices.txt:2: input needs a number')).toBeVisible()
  await expect(page.getByText('not a bill')).not.toContainText('days before')
  await checkScreen(page, 'usage')
  await page.setViewportSize({ width: 320, height: 664 })
  await page.evaluate(() => (document.documentElement.style.fontSize = '24px'))
  const tab = page.getByRole('group', { name: 'Group by' }).getByRole('button')
  await tab.first().evaluate((button) => button.scrollIntoView({ block: 'center' }))
  await expect(tab.last()).toBeInViewport({ ratio: 1 })
  await page.getByText('7 days', { exact: true }).click()
  await expect(page.getByText('not a bill')).toContainText('The 7 days before')
  await perch.stop()
  await page.getByRole('button', { name: 'Read again' }).click()
  await expect(page.getByText('did not answer, so the totals')).toBeVisible()
})
