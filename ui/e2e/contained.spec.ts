import { execSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, fakeClaude, test } from './harness/index.ts'

test('a contained session asks only about hosts, and one command steps outside', async ({ page, startPerch }) => {
  const perch = await startPerch({ user: 'ordinary', env: fakeClaude() })
  const [chat, dir] = [chatOn(page), join(perch.home, 'shop')]
  mkdirSync(dir)
  execSync('git init -qb main; git -c user.name=a -c user.email=a commit -qm First --allow-empty', { cwd: dir })
  writeFileSync(join(perch.home, 'key'), 'decoy')
  await perch.session({ dir, title: 'Earlier' })
  await perch.open(page, '/app/new')

  await chat.button(/^Mode\b/).click()
  await checkScreen(page, 'contained-modes')
  await page.getByRole('menuitemradio', { name: /^Yolo/ }).click()
  await checkScreen(page, 'contained-suggested')
  await chat.button(/^Use Contained/).click()
  await page.getByRole('textbox', { name: 'Prompt' }).fill('run curl -s docs.example.com > page || :; say Tried.')
  await chat.button('Start').click()

  await expect(page.getByText('Connect to docs.example.com')).toBeVisible()
  await checkScreen(page, 'contained-ask')
  await chat.button('Deny').click()
  await chat.said('Tried.')

  await page.getByRole('textbox', { name: 'Message' }).fill('!cat ~/key')
  await chat.button(/^(Run|Send)$/).click()
  const cards = page.getByRole('group', { name: 'Command: cat ~/key' })
  await expect(cards).toContainText('No such file')
  await checkScreen(page, 'contained-command')
  await chat.button('Run outside').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Run outside' }).click()
  await expect(cards.last()).toContainText(/Outside[^]*decoy/)

  await chat.button(/details/i).click()
  await page.getByText('Refused: the owner said no').scrollIntoViewIfNeeded()
  await checkScreen(page, 'contained-details')
  const { spec } = await perch.state(page.url().match(/\/s\/([^/?#]+)/)![1]!)
  expect([spec.mode, spec.dir]).toEqual(['contained', expect.stringContaining('/worktrees/')])
})

test('where nothing can be contained, the mode says why', async ({ page, startPerch }) => {
  const perch = await startPerch({ user: 'root', env: fakeClaude() })
  await perch.open(page, '/app/new')
  await page.getByRole('button', { name: /^Mode\b/ }).click()
  await page.getByRole('menuitemradio', { name: /^Contained Unavailable/ }).click()
  await expect(page.getByRole('dialog')).toContainText('Install perch as an ordinary user.')
  await checkScreen(page, 'contained-unavailable')
})
