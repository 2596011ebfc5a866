import { execSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { checkScreen, expect, laptop, ok, test } from './harness/index.ts'

const COMMIT = 'git init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First'
const gif = (colour: string) =>
  Buffer.from(`47494638396140002000800000${colour}0000002c00000000010001000002024401003b`, 'hex')

function cart(rate: number, last: string) {
  const fields = Array.from({ length: 60 }, (_, n) => `\tfield${n} int\n`).join('')
  return `package shop\n\n// Tax is in percent.\nfunc Tax() int { return ${rate} }\n\ntype Cart struct {\n${fields}}\n${last}`
}

test('changes are read, marked, traced and reverted', async ({ page, fake }) => {
  const before = { 'cart.go': cart(19, ''), 'logo.gif': gif('ff0000'), 'go.sum': 'a\n', 'notes.md': '# Notes\n' }
  const dir = fake.project('shop', before)
  execSync(COMMIT, { cwd: dir })
  const { id, path } = await fake.session({ dir, mode: 'yolo' })
  fake.project('next', { 'cart.go': cart(20, 'var empty = "none"\n'), 'logo.gif': gif('0000ff'), 'go.sum': 'b\n' })
  await fake.prompt(id, 'run cp ../next/* . && mkdir docs && mv notes.md docs')
  await fake.until(id, ({ turn }) => turn?.outcome)

  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const file = (name: string) => page.getByRole('article', { name })
  const line = (key: string) => file('cart.go').locator(`[data-line="${key}"]`)
  const onDisk = () => readFileSync(join(dir, 'cart.go'), 'utf8')
  async function choose(scope: string) {
    await button(/^Scope/).click()
    await page.getByRole('menuitemradio', { name: scope }).click()
  }

  await fake.open(page, path)
  await button('Changes').click()
  await expect(line('new:4').locator('.changed')).toHaveText('20')
  await expect(line('new:4').locator('[data-scope=keyword]').first()).toHaveText('func')
  await expect(file('docs/notes.md')).toContainText('Renamed from notes.md')
  await expect(file('go.sum').getByRole('button', { name: 'generated' })).toHaveAttribute('aria-expanded', 'false')
  await checkScreen(page, 'changes')
  await page.setViewportSize({ width: 390, height: 664 })
  await button(/^4 files/).click()
  await page.getByRole('dialog').getByRole('button', { name: 'logo.gif' }).click()
  await expect(file('logo.gif').getByRole('img', { name: 'logo.gif, after' })).toBeInViewport()
  await expect(file('logo.gif')).toContainText('Before · 64 × 32')
  await checkScreen(page, 'changes-pictures')

  await button('Show the next 20 lines').click()
  await expect(line('new:27')).toContainText('field20')
  await line('new:3').locator('.number').hover()
  await page.mouse.down()
  await line('new:5').locator('.number').hover()
  await page.mouse.up()
  await expect(page.locator('[data-line][aria-current]')).toHaveCount(4)
  await expect(page.getByText('Not written in a known turn')).toBeVisible()
  await line('new:4').click()
  await expect(page.getByRole('link', { name: 'Written in turn 1' })).toBeVisible()
  await line('new:1').evaluate((first) => first.scrollIntoView({ block: 'end' }))
  await checkScreen(page, 'changes-selected')
  await page.getByRole('link', { name: 'Written in turn 1' }).click()
  await expect(page.getByText('run cp ../next/*').first()).toBeVisible()

  await page.setViewportSize(laptop.viewport)
  await button('Changes').click()
  await button('Revert this change').first().click()
  await expect.poll(onDisk).toBe(cart(19, 'var empty = "none"\n'))
  await expect(line('new:4')).toHaveCount(0)
  await button('Undo').click()
  await expect(line('new:4')).toContainText('return 20')
  await expect(page.getByText('Reverted a change near line 1 of cart.go.')).toBeVisible()
  await checkScreen(page, 'changes-laptop')

  await file('cart.go').getByLabel('Viewed').check()
  await expect(line('new:4')).toHaveCount(0)
  await choose('Since I last looked')
  await button('Mark all as seen').click()
  await expect(page.getByText('Nothing has changed since you last looked.')).toBeVisible()
  await choose('Turn 1')
  await expect(file('cart.go').getByLabel('Viewed')).toBeChecked()
  await choose('Since I last looked')
  await fake.prompt(id, 'run echo // Later >> cart.go')
  await expect(button(/^1 file \+1$/)).toBeVisible()
  await choose('Uncommitted')
  await expect(file('cart.go').getByLabel('Viewed')).not.toBeChecked()
})

test('a comment that is being typed holds back a newer diff, and the check says so only then', async ({
  page,
  fake,
}) => {
  const dir = fake.project('till', { 'cart.go': cart(19, '') })
  execSync(COMMIT, { cwd: dir })
  fake.project('till', { 'cart.go': cart(20, '') })
  await ok(fake.api.PATCH('/api/v1/project', { params: { query: { dir } }, body: { check: 'true' } }))
  const { id, path } = await fake.session({ dir, mode: 'yolo' })
  const check = page.getByRole('group', { name: 'Check' })
  const comment = page.getByRole('textbox', { name: 'Comment' })
  await fake.open(page, path)
  await page.getByRole('button', { name: 'Changes', exact: true }).click()
  await page.locator('[data-line="new:4"]').click()
  await comment.fill('Why 20?')

  const compared = page.waitForResponse(/\/diff(\?|$)/)
  await check.getByRole('button', { name: 'Run the check' }).click()
  await compared
  await expect(check).toContainText('Passed on exactly this')
  await expect(comment).toHaveValue('Why 20?')

  await fake.prompt(id, 'run echo // Later >> cart.go')
  await expect(check).toContainText('1 file changed since')
  await check.getByRole('button', { name: 'Run the check' }).click()
  await expect(check).toContainText('Passed on newer files than these')
  await expect(page.locator('[data-line]', { hasText: '// Later' })).toHaveCount(0)
  await page.getByRole('button', { name: 'Add comment' }).click()
  await expect(page.locator('[data-line]', { hasText: '// Later' })).toBeVisible()
  await expect(check).toContainText('Passed on exactly this')

  await test.step('what is typed in its sheet outlasts a turn', async () => {
    await check.getByText('Passed on exactly this').click()
    await page.getByLabel('Command', { exact: true }).fill('make test')
    await fake.prompt(id, 'run echo // Last >> cart.go')
    await expect(page.getByRole('dialog').getByRole('link', { name: 'cart.go' })).toBeVisible()
    expect(await page.getByLabel('Command', { exact: true }).inputValue()).toBe('make test')
  })
})

test('a large diff draws only what is near the screen', async ({ page, fake }) => {
  const dir = fake.project('large', { first: '' })
  execSync(COMMIT, { cwd: dir })
  const text = (name: string) => Array.from({ length: 200 }, (_, n) => `line ${n} of ${name}\n`).join('')
  fake.project('large', Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`f${n + 100}`, text(`f${n + 100}`)])))
  const { path } = await fake.session({ dir })
  await fake.open(page, `${path}?view=changes`)
  await page.getByRole('button', { name: '250 files +50000' }).click()
  await page.getByLabel('Filter by path').fill(' F300')
  await page.getByRole('dialog').getByRole('button', { name: 'f300' }).click()
  await expect(page.getByText('line 0 of f300')).toBeInViewport()
  expect(await page.locator('[data-line]').count()).toBeLessThan(500)
})
