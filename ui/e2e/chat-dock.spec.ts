import type { Locator } from '@playwright/test'
import { chatOn } from './chat.ts'
import { checkScreen, expect, script, test } from './harness/index.ts'

test.use({ viewport: { width: 390, height: 664 } })

const wholly = (part: Locator) => expect(part).toBeInViewport({ ratio: 0.99 })
const plan = [
  '# Move sessions to SQLite',
  ...Array.from({ length: 58 }, (_, n) => `${n + 1}. Move table ${n + 1}, and check its rows`),
  '59. Remove the old store',
].join('\n')
const why = 'SQLite needs no server, but it allows one writer at a time. I would take that trade here.'

test('a long plan and the reason for it are read, and the plan approved, in two taps', async ({ page, perch }) => {
  const chat = chatOn(page)
  const prompt = script('Plan the move', { text: why, plan }, { text: 'Moving.' })
  const { id, path } = await perch.session({ prompt, mode: 'plan', title: 'Move to SQLite' })
  await perch.until(id, ({ asks }) => asks?.length)
  await perch.prompt(id, script('Then update the docs', { text: 'Updated.' }))
  await perch.open(page, path)

  await expect(chat.card).toContainText('1 queued')
  await expect(chat.card).toContainText('Remove the old store')
  await wholly(chat.replies.filter({ hasText: why }))
  await expect(chat.message).toBeHidden()
  await expect(page.getByRole('button', { name: /^Stop/ })).toHaveCount(1)
  await expect(page.locator('main header').getByRole('button', { name: 'Stop' })).toBeVisible()
  await checkScreen(page, 'dock-plan')

  await chat.button('Read all').tap()
  const full = page.getByRole('dialog', { name: 'Go ahead with this plan?' })
  await wholly(full.getByRole('heading', { name: 'Move sessions to SQLite' }))
  await checkScreen(page, 'dock-plan-full')
  await page.mouse.move(200, 300)
  await page.mouse.wheel(0, 5000)
  await wholly(full.getByText('Remove the old store'))
  const approve = (await chat.button('Approve').boundingBox())!
  expect(approve.y).toBeGreaterThan(664 - 100)
  await chat.button('Approve').tap()

  await chat.said('Updated.')
  await expect(full).toBeHidden()
  await expect(page).not.toHaveURL(/read=/)
  await expect(chat.message).toBeVisible()
})

test('an ask folds, gives way to typing, and holds in little room', async ({ page, fake }) => {
  const chat = chatOn(page)
  const { id, path } = await fake.session({ title: 'Clean the build' })
  await fake.open(page, path)
  const line = chat.button('Run this command?')

  await test.step('it does not interrupt a sentence', async () => {
    await chat.message.fill('Half a sent')
    await fake.prompt(id, `ask rm -rf ${'build/output '.repeat(80)}`)
    await expect(line).toHaveAttribute('aria-expanded', 'false')
    await expect(chat.message).toBeFocused()
    await checkScreen(page, 'dock-typing')
    await line.tap()
    await expect(chat.message).toBeHidden()
  })

  await test.step('folded, it leaves the screen to the conversation', async () => {
    await line.tap()
    await expect(chat.button('Allow')).toBeHidden()
    const { y, height } = (await chat.conversation.boundingBox())!
    expect(height).toBeGreaterThan(500)
    expect(664 - (y + height), 'the folded line').toBeLessThan(64)
    await checkScreen(page, 'dock-folded')
    await line.tap()
  })

  const rooms = [
    { name: 'keyboard', width: 390, height: 370, text: 16 },
    { name: 'landscape', width: 750, height: 340, text: 16 },
    { name: 'large-text', width: 390, height: 664, text: 24 },
    { name: 'large-text-keyboard', width: 390, height: 370, text: 24 },
  ]
  for (const { name, text, ...size } of rooms) {
    await test.step(name, async () => {
      await page.evaluate((px) => (document.documentElement.style.fontSize = `${px}px`), text)
      await page.setViewportSize(size)
      for (const label of ['Allow', 'Deny', 'Deny with a note', 'Read all', 'Stop']) await wholly(chat.button(label))
      await checkScreen(page, `dock-${name}`)
      await chat.answer('Deny with a note')
      const note = chat.card.getByRole('textbox', { name: 'Note' })
      for (const part of [note, chat.button('Deny')]) await wholly(part)
      expect((await note.boundingBox())!.height).toBeGreaterThan(2 * text)
      await chat.answer('Cancel')
    })
  }

  await page.setViewportSize({ width: 390, height: 664 })
  await chat.answer('Read all')
  await page.goBack()
  await expect(page.getByRole('dialog')).toBeHidden()
  await chat.answer('Allow')
  await expect(chat.message).toHaveValue('Half a sent')
  await expect(page.locator('[data-dock]')).toBeFocused()

  await test.step('a toast leaves the header free', async () => {
    await chat.button('Session menu').tap()
    await page.getByRole('menuitem', { name: 'Archive' }).tap()
    const header = (await page.locator('main header').boundingBox())!
    expect((await page.locator('.toast').boundingBox())!.y).toBeGreaterThanOrEqual(header.y + header.height)
  })
})

test.describe('on a laptop', () => {
  test.use({ viewport: { width: 1280, height: 720 }, hasTouch: false, isMobile: false })

  test('the focus goes to an ask, never to its buttons, and back to the composer', async ({ page, fake }) => {
    const chat = chatOn(page)
    await fake.open(page, (await fake.session({ title: 'Clean the build' })).path)
    await chat.send('ask rm -rf build')
    await expect(chat.card).toBeFocused()
    await checkScreen(page, 'dock-laptop')
    await chat.answer('Allow')
    await expect(chat.message).toBeFocused()
  })
})
