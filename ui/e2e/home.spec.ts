import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { checkScreen, expect, laptop, ok, script, test, type Perch } from './harness/index.ts'

const repository = (perch: Perch, name: string, branch: string) =>
  perch.project(name, {
    '.git/HEAD': `ref: refs/heads/${branch}\n`,
    '.git/objects/x': '',
    '.git/refs/x': '',
    'web/index.html': '',
  })

test('an ask of the real agent is answered on Home with one tap', async ({ page, perch }) => {
  const { id, dir } = await perch.session({ title: 'Make a file', prompt: script('go', { run: 'touch made.txt' }) })
  await perch.open(page)
  const card = page.getByRole('article', { name: 'Make a file' })
  await expect(card).toContainText('touch made.txt', { timeout: 90_000 })
  await expect(page).toHaveTitle('(1) perch')

  await card.getByRole('button', { name: 'Allow', exact: true }).tap()
  await expect(card).toBeHidden()
  await perch.until(id, ({ turn }) => turn?.outcome === 'completed')
  expect(existsSync(join(dir, 'made.txt'))).toBe(true)

  const row = page.getByRole('link', { name: /Make a file/ })
  await expect(row.getByRole('img', { name: 'Unread' })).toBeVisible()
  await row.tap()
  await perch.until(id, ({ unread }) => !unread)
  await page.getByRole('button', { name: 'Back' }).tap()
  await expect(row.getByRole('img', { name: 'Idle' })).toBeVisible()
})

test('Home orders sessions, and each can be pinned, renamed, grouped, archived and deleted', async ({ page, fake }) => {
  const shop = repository(fake, 'shop', 'main')
  await fake.session({ dir: shop, title: 'Fix the checkout total', prompt: 'ask npm test -- checkout' })
  await fake.session({ dir: shop, title: 'Upgrade the router', prompt: 'wait never' })
  await fake.session({ dir: join(shop, 'web'), prompt: 'Say hello to the web folder' })
  await fake.session({ dir: repository(fake, 'blog', 'draft/winter'), title: 'Broken deploy', prompt: 'fail' })
  const notes = await fake.session({ dir: shop, title: 'Release notes' })
  await fake.open(page)

  const section = (name: string) => page.getByRole('region', { name, exact: true })
  await expect(section('Inbox')).toContainText('npm test -- checkout')
  await expect(section('Working').getByRole('listitem')).toHaveText([/Upgrade the router\s+shop ·\s+\d+s/])
  await expect(section('shop').getByRole('listitem')).toHaveCount(2)
  await expect(section('shop')).toContainText('Say hello to the web folder')
  await expect(section('blog')).toContainText('The model failed.')
  await expect(section('shop')).toContainText('main · Claude Code')
  await expect(section('blog').getByRole('img', { name: 'Stopped by a problem' })).toBeVisible()
  await checkScreen(page, 'home')

  const choose = async (title: string, item: string) => {
    await page.getByRole('button', { name: `Options for ${title}` }).tap()
    await page.getByRole('menuitem', { name: item, exact: true }).tap()
  }
  await choose('Release notes', 'Pin')
  await expect(section('Pinned')).toContainText('Release notes')
  await page.getByRole('button', { name: 'Options for Broken deploy' }).tap()
  await checkScreen(page, 'home-menu')
  await page.keyboard.press('Escape')

  await choose('Release notes', 'Rename')
  await page.getByLabel('Title').fill('  <b>Notes</b> ')
  await checkScreen(page, 'home-rename')
  await page.keyboard.press('Enter')
  await choose('<b>Notes</b>', 'Unpin')
  await choose('<b>Notes</b>', 'Move to workspace')
  await page.getByRole('textbox', { name: 'Workspace' }).fill('Launch week')
  await page.getByRole('button', { name: 'Save' }).tap()
  await expect(section('Launch week')).toContainText('<b>Notes</b>')

  await choose('<b>Notes</b>', 'Archive')
  await expect(section('Launch week')).toBeHidden()
  await page.getByRole('button', { name: 'Undo' }).tap()
  await expect(section('Launch week')).toBeVisible()
  await fake.change(notes.id, { archived: true })

  await page.reload()
  await page.getByRole('button', { name: 'More', exact: true }).tap()
  await page.getByRole('menuitem', { name: 'Archived' }).tap()
  await expect(page.getByRole('listitem')).toHaveText([/Notes/])
  await checkScreen(page, 'archived')
  await choose('<b>Notes</b>', 'Delete')
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).tap()
  await expect(page.getByText('Nothing is archived')).toBeVisible()
  expect((await ok(fake.api.GET('/api/v1/sessions', { params: { query: { archived: true } } }))).sessions).toEqual([])
  await page.goBack()
  await expect(section('Working')).toBeVisible()
})

test('an ask in another session is announced, and covers nothing', async ({ page, fake }) => {
  const open = await fake.session({ title: 'Here', prompt: 'ask make here' })
  await fake.open(page, open.path)
  await expect(page.locator('[data-ask]')).toContainText('make here')
  await expect(page.getByRole('link', { name: /Needs you/ })).toBeHidden()

  await fake.session({ title: 'Elsewhere', prompt: 'ask make elsewhere' })
  const notice = page.getByRole('status').getByRole('link', { name: 'Needs you: Elsewhere' })
  await expect(notice).toBeVisible()
  await page.getByRole('button', { name: 'Allow', exact: true }).tap({ trial: true })
  await checkScreen(page, 'ask-elsewhere')
  await notice.tap()
  await expect(page.locator('[data-ask]')).toContainText('make elsewhere')
})

test.describe('on a laptop', () => {
  test.use(laptop)

  test('two panes, tabs with status, and shortcuts', async ({ page, fake }) => {
    const dir = repository(fake, 'api', 'main')
    await fake.session({ dir, title: 'First', prompt: 'say One.' })
    const second = await fake.session({ dir, title: 'Second' })
    await fake.open(page)
    const list = page.getByRole('navigation', { name: 'Sessions' })
    const tabs = page.getByRole('navigation', { name: 'Tabs' })
    const heading = page.getByRole('heading', { level: 1 })
    await expect(page.getByRole('textbox', { name: 'Prompt' })).toBeVisible()
    await checkScreen(page, 'laptop-home')

    await list.getByRole('link', { name: /Second/ }).click()
    await list.getByRole('link', { name: /First/ }).click()
    await fake.prompt(second.id, 'ask make second')
    await expect(tabs.getByRole('link', { name: 'Needs you Second' })).toBeVisible()
    await checkScreen(page, 'laptop-chat')

    for (const [key, title] of [
      ['a', 'Second'],
      ['2', 'First'],
      [']', 'Second'],
      ['n', 'New session'],
      ['[', 'First'],
      ['w', 'Second'],
    ]) {
      await page.keyboard.press(`${process.platform === 'darwin' ? 'Control+' : ''}Alt+${key}`)
      await expect(heading).toHaveText(title!)
    }
    await page.reload()
    await expect(tabs.getByRole('link')).toHaveText(['Second'])

    await page.getByRole('link', { name: 'Settings' }).click()
    await page.getByRole('button', { name: 'Keyboard shortcuts' }).click()
    await expect(page.getByRole('dialog')).toContainText('Next tab')
    await checkScreen(page, 'laptop-shortcuts')
    await page.goBack()
    await expect(page.getByRole('dialog')).toBeHidden()
  })
})
